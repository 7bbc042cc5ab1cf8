"""Copies: pictures that share most of their pixels with the example, however resized, cropped or dressed up.

Keypoints or a fingerprint propose where the example lies in a picture, and the shading must then agree.
"""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from features.vision.objects.alignment import Candidates
from features.vision.objects.holdings import Holdings
from features.vision.objects.keypoints import Keypoints, describe, mirrored
from features.vision.objects.miniature import agreement, fingerprint, miniature
from features.vision.objects.retrieval import FEWEST_KEYPOINTS
from features.vision.objects.sighting import Sighting, project
from features.vision.objects.vocabulary import vocabulary
from features.vision.picture import Picture

LOOKED_UP, PATIENCE, ENOUGH = 300, 6, 1.0
SAME_PRINT = 14  # bits of a fingerprint that may differ
MOST_PRINTS = 200
AGREEMENT = 0.7
UNAIDED_AGREEMENT = 0.9  # where no keypoints agree
SHARED = 0.4  # of the smaller of the two pictures
FLATNESS = 0.02  # how far a corner may lie from where a flat copy would have it, in the example's size


def find_copies(holdings: Holdings, example: Picture) -> list[Sighting]:
    """At most one sighting a picture."""
    extent = _extent(example.width, example.height)
    best: dict[int, Sighting] = {}
    for proposals, needed in (
        (_by_keypoints(holdings, example), AGREEMENT),
        (_by_fingerprint(holdings, example), UNAIDED_AGREEMENT),
    ):
        for picture, homography in proposals:
            stored = holdings.arrays(picture)
            theirs = _extent(*stored["original"][0])
            if (shared := _shared(homography, extent, theirs)) is None:
                continue
            agreed = agreement(example, homography, stored["miniature"][0], theirs)
            # Of two copies, the one with less added or cut away comes first.
            confidence = 0.5 + 0.5 * max(agreed - AGREEMENT, 0) / (1 - AGREEMENT) * (0.8 + 0.2 * shared)
            if agreed >= needed and (picture not in best or confidence > best[picture].confidence):
                best[picture] = Sighting(picture, homography, min(confidence, 1.0))
    return list(best.values())


def _by_keypoints(holdings: Holdings, example: Picture) -> Iterator[tuple[int, np.ndarray]]:
    described, extent = describe(example, rivals=True), _extent(example.width, example.height)
    if len(described[0]) < FEWEST_KEYPOINTS:
        return
    for (frames, descriptors), flip in zip(
        (described, mirrored(*described, extent[0])), _flips(extent), strict=True
    ):
        asking = Keypoints.telling(frames, vocabulary().project(descriptors))
        for found in Candidates(holdings.index, asking, _corners(extent), LOOKED_UP).alignments(
            ENOUGH, PATIENCE, set()
        ):
            yield found.picture, found.homography @ flip


def _by_fingerprint(holdings: Holdings, example: Picture) -> Iterator[tuple[int, np.ndarray]]:
    """Whole copies, which need no keypoints: a smooth or tiny picture has none, and a pattern's are all alike."""
    small, extent = miniature(example), _extent(example.width, example.height)
    for view, flip in zip((small, small[:, ::-1]), _flips(extent), strict=True):
        apart = np.bitwise_count(holdings.fingerprints ^ fingerprint(view))
        near = np.flatnonzero((apart <= SAME_PRINT) & holdings.allowed)
        for picture in near[np.argsort(apart[near], kind="stable")[:MOST_PRINTS]].tolist():
            theirs = _extent(*holdings.arrays(picture)["original"][0])
            yield picture, np.diag([*(theirs / extent), 1]) @ flip


def _shared(homography: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> float | None:
    """The share of the larger picture that the two have in common, or None if they do not lie as copies do."""
    placed = project(homography, _corners(ours))
    area = cv2.contourArea(placed)
    if np.linalg.norm(placed[0] + placed[2] - placed[1] - placed[3]) > 4 * FLATNESS * area**0.5:
        return None
    common, _ = cv2.intersectConvexConvex(cv2.convexHull(placed), _corners(theirs) * np.float32(1.0001))
    smaller, larger = sorted([area, float(theirs.prod())])
    return min(common / larger, 1.0) if common >= SHARED * smaller else None


def _extent(width: float, height: float) -> np.ndarray:
    return np.array([width, height], np.float64) / max(width, height)


def _corners(extent: np.ndarray) -> np.ndarray:
    return (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * extent).astype(np.float32)


def _flips(extent: np.ndarray) -> Iterable[np.ndarray]:
    return np.eye(3), np.array([[-1, 0, extent[0]], [0, 1, 0], [0, 0, 1]])
