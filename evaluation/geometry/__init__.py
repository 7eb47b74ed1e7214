"""Surfaces and point clouds: sampling them, measuring between them and drawing them."""
