"""Bringing in what was made for the ALE harness."""
