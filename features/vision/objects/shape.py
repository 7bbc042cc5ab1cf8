"""Step three, shape verification by the Generalized Hough Transform (C-BIRD, sections 4.1 and 4.3.2)."""

import math

import numpy as np
from numba import njit

from features.vision.objects.edges import CELL, DECODED, DIRECTIONS
from features.vision.objects.least_squares import add_equation, solve

BINS = 20  # of the accumulate array, a side
VICINITY = 0.2  # how far the reference point may be from the hypothesis's, in the object's longer side
SAME_DIRECTION = math.cos(math.radians(15))
ALONG_EDGE = 0.85 * CELL


@njit(cache=True, nogil=True, fastmath=True, inline="always")
def bin_width(size: float) -> float:
    return max(2 * VICINITY * size / BINS, 2.5)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def edges_near(edges: np.ndarray, x: float, y: float, reach: float) -> np.ndarray:
    """Rows of (x, y, direction's number) for the edges within reach of a point, measured from it."""
    top, bottom = max(int((y - reach) / CELL), 0), min(int((y + reach) / CELL) + 1, edges.shape[0])
    left, right = max(int((x - reach) / CELL), 0), min(int((x + reach) / CELL) + 1, edges.shape[1])
    points, count = np.empty((max(bottom - top, 0) * max(right - left, 0) + 1, 3), np.float32), 0
    for row in range(top, bottom):
        for column in range(left, right):
            byte = edges[row, column]
            u, v = column * CELL + DECODED[byte, 0] - x, row * CELL + DECODED[byte, 1] - y
            points[count, 0], points[count, 1], points[count, 2] = u, v, DECODED[byte, 4]
            count += (byte > 0) & (u * u + v * v < reach * reach)
    return points[:count]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def accumulate(
    points: np.ndarray, r_table: np.ndarray, r_starts: np.ndarray, a: float, b: float, width: float
) -> np.ndarray:
    """The smoothed accumulate array for one scale and rotation, as a share of the R-table's edges."""
    turn = math.atan2(b, a) * DIRECTIONS / math.pi
    # The table is listed three times over, so that a range of directions never wraps around.
    size = len(r_table)
    across, down = np.empty(3 * size, np.float32), np.empty(3 * size, np.float32)
    for k in range(size):
        for lap in range(3):
            across[lap * size + k] = (a * r_table[k, 0] - b * r_table[k, 1]) / width - BINS / 2 - 1
            down[lap * size + k] = (b * r_table[k, 0] + a * r_table[k, 1]) / width - BINS / 2 - 1
    votes = np.zeros((BINS + 2, BINS + 2), np.int32)
    shift, limit, zero = 2 * DIRECTIONS - math.floor(turn + 2), np.float32(BINS + 1), np.float32(0)
    for j in range(len(points)):
        first = (int(points[j, 2]) + shift) % DIRECTIONS
        last = first + 4
        x, y = points[j, 0] / np.float32(width), points[j, 1] / np.float32(width)
        for k in range(
            np.uint32(r_starts[first]), np.uint32(r_starts[last % DIRECTIONS] + last // DIRECTIONS * size)
        ):
            votes[
                np.uint32(min(max(y - down[k], zero), limit)), np.uint32(min(max(x - across[k], zero), limit))
            ] += 1
    smoothed = np.zeros((BINS, BINS), np.float32)
    for row in range(1, BINS - 1):
        for column in range(1, BINS - 1):
            total = votes[row + 1, column + 1]
            for v in range(3):
                for u in range(3):
                    total += votes[row + v, column + u]
            smoothed[row, column] = total / size
    return smoothed


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def peaks(
    edges: np.ndarray,
    r_table: np.ndarray,
    r_starts: np.ndarray,
    pose: np.ndarray,
    changes: np.ndarray,
    radius: float,
) -> np.ndarray:
    """For each complex change to a pose's scale and rotation: the pose at the votes' peak, and its height."""
    turn = complex(pose[2], pose[3])
    width = bin_width(abs(turn))
    points = edges_near(edges, pose[0], pose[1], radius * abs(turn) + width * BINS / 2)
    found = np.empty((len(changes), 5))
    for k in range(len(changes)):
        changed = turn * changes[k]
        votes = accumulate(points, r_table, r_starts, changed.real, changed.imag, width)
        row, column = divmod(votes.argmax(), BINS)
        found[k, 0], found[k, 1] = (
            pose[0] + (column + 0.5 - BINS / 2) * width,
            pose[1] + (row + 0.5 - BINS / 2) * width,
        )
        found[k, 2], found[k, 3], found[k, 4] = changed.real, changed.imag, votes[row, column] - votes.mean()
    return found


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def aligned(
    edges: np.ndarray, points: np.ndarray, pose: np.ndarray, slacks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Slide a pose so that the model's edge points meet the scene's edges, once for each of the `slacks`.

    Returns the new pose, and how well each point has an edge under it: 0 to 1, or -1 outside the scene.
    """
    pose, met = pose[:4].copy(), np.zeros(len(points))
    for slack in slacks:
        x, y, a, b = pose[0], pose[1], pose[2], pose[3]
        size = math.hypot(a, b)
        normal = np.zeros((4, 5))
        for term in range(4):
            normal[term, term] = 0.5 if term < 2 else 0.05
        for k in range(len(points)):
            px, py = points[k, 0], points[k, 1]
            u, v = x + a * px - b * py, y + b * px + a * py
            nx, ny = (
                (a * points[k, 2] - b * points[k, 3]) / size,
                (b * points[k, 2] + a * points[k, 3]) / size,
            )
            if not (0 <= u < edges.shape[1] * CELL and 0 <= v < edges.shape[0] * CELL):
                met[k] = -1
                continue
            gap = slack
            for row in range(max(int(v / CELL) - 1, 0), min(int(v / CELL) + 2, edges.shape[0])):
                for column in range(max(int(u / CELL) - 1, 0), min(int(u / CELL) + 2, edges.shape[1])):
                    byte = edges[row, column]
                    du, dv = column * CELL + DECODED[byte, 0] - u, row * CELL + DECODED[byte, 1] - v
                    across = du * nx + dv * ny
                    fits = (byte > 0) & (abs(DECODED[byte, 2] * nx + DECODED[byte, 3] * ny) > SAME_DIRECTION)
                    gap = (
                        across
                        if fits & (abs(du * ny - dv * nx) < ALONG_EDGE) & (abs(across) < abs(gap))
                        else gap
                    )
            met[k] = 1 - (gap / slack) ** 2
            if met[k] > 0:
                add_equation(normal, (nx, ny, nx * px + ny * py, ny * px - nx * py, gap), met[k])
        step = solve(normal)
        for term in range(4):
            pose[term] += step[term]
    return pose, met
