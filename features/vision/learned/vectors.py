"""Learned vectors as they are stored and compared. Only their directions matter, so a byte a value is enough."""

import numpy as np
from numba import njit


def unit(vectors: np.ndarray) -> np.ndarray:
    """As float32, with a length of 1 along the last axis."""
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def to_codes(vectors: np.ndarray) -> np.ndarray:
    """As int8, each scaled to fill the range."""
    return np.rint(127 * vectors / np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-12)).astype(
        np.int8
    )


def cosines(codes: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Between (..., length) codes and (m, length) vectors, as (m, ...)."""
    rows = np.ascontiguousarray(codes).reshape(-1, codes.shape[-1])
    rows.flags.writeable = False  # as in a segment, so that the kernel is compiled once
    return _cosines(rows, unit(queries)).reshape(len(queries), *codes.shape[:-1])


@njit(cache=True, nogil=True, fastmath=True)
def _cosines(rows: np.ndarray, queries: np.ndarray) -> np.ndarray:
    found = np.empty((len(queries), len(rows)), np.float32)
    values = np.empty(rows.shape[1], np.float32)
    for row in range(len(rows)):
        squares = np.float32(1e-12)
        for column in range(len(values)):
            values[column] = rows[row, column]
            squares += values[column] * values[column]
        for query in range(len(queries)):
            product = np.float32(0)
            for column in range(len(values)):
                product += values[column] * queries[query, column]
            found[query, row] = product / np.sqrt(squares)
    return found
