"""Puts a shape's pieces in a row in which those that are alike in size, and near, come together."""

from dataclasses import dataclass

import numpy as np

from evaluation.geometry.vectors import batches

_KEY_BITS = 64
_CELL_BITS = 20
_SMALLEST_CLASS = 5
_CROWD = 256
_SPREAD = np.array([int(f"{n:b}", 8) for n in range(1024)])  # each bit of n moved to three times its place


@dataclass(frozen=True)
class Ordering:
    pieces: np.ndarray
    seams: np.ndarray  # between each piece and the next: the higher, the less the two have in common


def put_in_order(corners: np.ndarray) -> Ordering:
    """By size class, then along a Z-order curve. A seam is the top bit in which two keys, or else places, differ."""
    low, high = corners.min(axis=(0, 2)).astype(float), corners.max(axis=(0, 2))
    width = (high - low).max() or 1.0
    keys = np.concatenate([_keys(corners[..., batch], low, width) for batch in batches(corners.shape[2])])
    pieces = keys.argsort()
    keys = keys[pieces]
    seams = _highest_bit(keys[:-1] ^ keys[1:])
    ties = np.flatnonzero(seams == 0)
    seams[ties] = _highest_bit(ties ^ (ties + 1)) - _KEY_BITS
    # One stray triangle far away squeezes all the others into a single cell, so such a cell is put in order by itself.
    for start, stop in _crowds(ties):
        if stop - start < len(pieces):
            inner = put_in_order(corners.take(pieces[start:stop], axis=2))
            pieces[start:stop] = pieces[start:stop][inner.pieces]
            seams[start : stop - 1] = inner.seams - _KEY_BITS
    return Ordering(pieces, seams)


def _keys(corners: np.ndarray, low: np.ndarray, width: float) -> np.ndarray:
    centres = (corners.mean(axis=0, dtype=float) - low[:, None]) / width
    cells = (centres.clip(0, 1) * (2**_CELL_BITS - 1)).astype(np.int64)
    x, y, z = _SPREAD.take(cells >> 10) << 30 | _SPREAD.take(cells & 1023)
    halvings = -np.frexp(np.ptp(corners, axis=0).max(axis=0) / width)[1]
    size_class = (halvings // 3).clip(0, _SMALLEST_CLASS).astype(np.int64)
    return size_class << 3 * _CELL_BITS | x << 2 | y << 1 | z


def _highest_bit(numbers: np.ndarray) -> np.ndarray:
    return np.frexp(numbers)[1].astype(np.int16)


def _crowds(ties: np.ndarray) -> np.ndarray:
    """The start and stop of each long run of pieces with one key."""
    starts, stops = ties[np.diff(ties, prepend=-2) > 1], ties[np.diff(ties, append=np.inf) > 1] + 2
    return np.column_stack([starts, stops])[stops - starts > _CROWD]
