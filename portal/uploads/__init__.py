"""Resumable uploads over tus 1.0, for projects of many gigabytes."""
