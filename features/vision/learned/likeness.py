"""How alike two pictures are by both networks, and what the library itself says of that.

The example is replaced by the mean of its neighborhood, which is found by diffusion through the graph of mutual
nearest neighbors (Iscen and others, 2017). The graph is built for each query on a shortlist, so nothing is stored.
"""

import numpy as np

from features.vision.learned.vectors import cosines, unit

MEANING_SHARE = 0.6
TYPICAL_DISTANCE = 0.7
SHORTLIST = 256
NEIGHBORS = 15
ONE_SIDED = 0.05  # the weight of a link that only one end returns
PASSED_ON = 0.9
STEPS = 20
# The plain distance stays a factor, so that a near copy stays ahead of pictures that are only typical.
OWN_SHARE = 0.2


def joined(meanings: np.ndarray, looks: np.ndarray) -> np.ndarray:
    """One unit vector a picture, whose products are the weighted means of the two networks' cosines."""
    return np.hstack([unit(meanings) * MEANING_SHARE**0.5, unit(looks) * (1 - MEANING_SHARE) ** 0.5])


def distances(meanings: np.ndarray, looks: np.ndarray, examples: np.ndarray) -> np.ndarray:
    """From the codes of n pictures to m joined vectors, as (m, n): 0 for the same picture, 1 for no likeness."""
    by_meaning = cosines(meanings, examples[:, : meanings.shape[1]])
    by_look = cosines(looks, examples[:, meanings.shape[1] :])
    return np.maximum(1 - MEANING_SHARE * by_meaning - (1 - MEANING_SHARE) * by_look, 0)


def neighborhood(examples: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """The mean, as (1, length), of the examples and of those of their nearest pictures that belong with them."""
    vectors = np.concatenate([examples, nearest])
    # Among few pictures everything is everything's neighbor, and the graph knows less than the distances.
    neighbors = min(NEIGHBORS, len(nearest) // 12)
    if neighbors < 3:
        return examples.mean(axis=0, keepdims=True)
    alike = vectors @ vectors.T
    np.fill_diagonal(alike, 0)
    near = alike >= np.partition(alike, -neighbors, axis=1)[:, -neighbors, None]
    links = np.maximum(alike, 1e-3) ** 3 * np.where(near & near.T, 1, ONE_SIDED * (near | near.T))
    scales = links.sum(axis=1) ** -0.5
    links *= PASSED_ON * np.outer(scales, scales)
    sources = reached = (np.arange(len(vectors)) < len(examples)).astype(links.dtype)
    for _ in range(STEPS):
        reached = links @ reached + sources
    weights = (reached * scales).astype(np.float32)
    return weights[None] @ vectors / weights.sum()


def mixed(own: np.ndarray, to_neighborhood: np.ndarray) -> np.ndarray:
    return own**OWN_SHARE * to_neighborhood ** (1 - OWN_SHARE)
