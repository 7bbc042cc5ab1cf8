"""The region adjacency graph (section 2)."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Borders:
    """One row for each pair of labels that touch: the two labels, their border's length and summed strength."""

    pairs: np.ndarray
    lengths: np.ndarray
    strengths: np.ndarray


def find_borders(labels: np.ndarray, boundaries: np.ndarray) -> Borders:
    """The borders of a label map, measured on a map of boundary strength. Negative labels touch nothing."""
    count = int(labels.max()) + 1
    keys, strengths = [], []
    for here, there in ((np.s_[:, 1:], np.s_[:, :-1]), (np.s_[1:], np.s_[:-1])):
        low, high = np.minimum(labels[here], labels[there]), np.maximum(labels[here], labels[there])
        crossing = (low != high) & (low >= 0)
        keys.append(low[crossing].astype(np.int64) * count + high[crossing])
        strengths.append((boundaries[here] + boundaries[there])[crossing] / 2)
    pairs, border, lengths = np.unique(np.concatenate(keys), return_inverse=True, return_counts=True)
    return Borders(
        np.column_stack([pairs // count, pairs % count]),
        lengths.astype(np.float64),
        np.bincount(border, np.concatenate(strengths)).astype(np.float64),
    )


def adjacency_graph(labels: np.ndarray) -> np.ndarray:
    """For each of up to 32 regions, a uint32 whose bit n is set if it touches region n."""
    graph = np.zeros(labels.max() + 1, np.uint32)
    for first, second in find_borders(labels, np.zeros(labels.shape, np.float32)).pairs.tolist():
        graph[first] |= 1 << second
        graph[second] |= 1 << first
    return graph
