"""Tiny least-squares problems inside kernels, where a call to LAPACK costs more than the answer."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def add_equation(normal: np.ndarray, row: tuple[float, ...], weight: float) -> None:
    """Add `row[:-1] · x = row[-1]` to the (n, n + 1) normal equations."""
    for i in range(len(row) - 1):
        for j in range(len(row)):
            normal[i, j] += weight * row[i] * row[j]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def solve(normal: np.ndarray) -> np.ndarray:
    """Solve positive definite normal equations, which are overwritten."""
    count = normal.shape[0]
    for pivot in range(count):
        for i in range(count):
            if i != pivot:
                factor = normal[i, pivot] / normal[pivot, pivot]
                for j in range(pivot, count + 1):
                    normal[i, j] -= factor * normal[pivot, j]
    answer = np.empty(count)
    for i in range(count):
        answer[i] = normal[i, count] / normal[i, i]
    return answer
