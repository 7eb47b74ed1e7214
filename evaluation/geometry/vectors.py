"""Arithmetic on many vectors at once.

Throughout the package the last axis counts the items, so that n vectors have the shape (3, n). Each operation then
runs along whole rows, which numpy does several times as fast as along triples.
"""

from collections.abc import Iterator

import numpy as np

BATCH = 8192  # items whose temporary arrays stay in the processor's cache


def batches(count: int, size: int = BATCH) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("i...,i...->...", a, b)


def cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def length(a: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(a, a))


def normals(triangles: np.ndarray) -> np.ndarray:
    """Each is twice as long as its triangle's area."""
    a, b, c = triangles
    return cross(b - a, c - a)
