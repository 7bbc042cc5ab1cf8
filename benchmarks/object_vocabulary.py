"""Fit the keypoints' vocabulary on public pictures: `python -m benchmarks.object_vocabulary`.

Overlapping shapes whose sizes follow a power law (the "dead leaves" model) share the local statistics of
photographs, and favour no collection; a few of scikit-image's sample photographs add what they lack.
Run this after changing the descriptor, and raise the extractor's version.
"""

import string
from dataclasses import asdict, replace

import cv2
import numpy as np
import skimage.data
from scipy.linalg import block_diag

from features.vision.objects.keypoints import describe
from features.vision.objects.vocabulary import DIMENSIONS, FILE, HALF_WORDS, Vocabulary
from features.vision.picture import Picture

WHITENING = 0.45  # 0.5 would be complete, and would amplify the noisiest axes
STRANGERS = 768
DRAWINGS = 40
PHOTOGRAPHS = ("astronaut", "brick", "camera", "chelsea", "coffee", "coins", "page", "rocket")


def dead_leaves(rng: np.random.Generator, side: int = 512) -> Picture:
    canvas = np.full((side, side), 128, np.uint8)
    grain, squareness = rng.uniform(0, 180), rng.uniform(0.2, 0.9)
    for radius in np.minimum(rng.uniform(3, 9) / np.sqrt(rng.uniform(size=3000)), side / 3):
        centre, shade = tuple(rng.integers(0, side, 2).tolist()), int(rng.integers(20, 236))
        shape = (centre, (2 * radius, 2 * radius * rng.uniform(0.08, 1)), rng.uniform(0, 180))
        if rng.uniform() < 0.04:
            letters = "".join(rng.choice(list(string.ascii_letters), 5))
            cv2.putText(canvas, letters, centre, cv2.FONT_HERSHEY_SIMPLEX, min(radius / 12, 3), (shade,), 2)
        elif rng.uniform() < squareness:
            corners = cv2.boxPoints((*shape[:2], grain + 90 * rng.integers(2) + rng.normal(0, 8)))
            cv2.fillConvexPoly(canvas, corners.astype(np.int32), (shade,), cv2.LINE_AA)
        else:
            cv2.ellipse(canvas, shape, (shade,), -1, cv2.LINE_AA)
    shading = cv2.resize(rng.normal(0, 14, (24, 24)), (side, side), interpolation=cv2.INTER_CUBIC)
    grey = (canvas + shading + rng.normal(0, 4, canvas.shape)).clip(0, 255).astype(np.uint8)
    return Picture(np.dstack([grey] * 3))


def fit(descriptors: np.ndarray, rng: np.random.Generator) -> Vocabulary:
    variances, axes = np.linalg.eigh(np.cov(descriptors.T))
    leading = np.argsort(-variances)[:DIMENSIONS]
    # Deal the axes out so that the two halves carry about equal variance.
    leading = leading[np.argsort(np.isin(np.arange(DIMENSIONS) % 4, (1, 2)), kind="stable")]
    axes = axes[:, leading] / variances[leading] ** WHITENING
    # Turning each half at random gives all dimensions one spread, so one quantizer suits them all.
    turn = block_diag(*np.linalg.qr(rng.normal(size=(2, DIMENSIONS // 2, DIMENSIONS // 2)))[0])
    fitted = Vocabulary(descriptors.mean(axis=0), axes @ turn, np.empty(0), np.empty(0))
    cv2.setRNGSeed(0)
    stop = (cv2.TERM_CRITERIA_MAX_ITER, 12, 0)
    centres = [
        cv2.kmeans(half.astype(np.float32), HALF_WORDS, None, stop, 1, cv2.KMEANS_PP_CENTERS)[2]
        for half in np.split(fitted.project(descriptors), 2, axis=1)
    ]
    strangers = fitted.project(rng.permutation(descriptors)[:STRANGERS])
    return replace(fitted, centres=np.stack(centres), strangers=strangers.T.copy())


def main() -> None:
    rng = np.random.default_rng(0)
    pictures = [dead_leaves(rng) for _ in range(DRAWINGS)]
    for name in PHOTOGRAPHS:
        pixels = np.atleast_3d(getattr(skimage.data, name)())
        rgb = np.broadcast_to(pixels, (*pixels.shape[:2], 3))
        pictures += [Picture(view.copy()) for view in (rgb, rgb[:, ::-1], 255 - rgb, 255 - rgb[:, ::-1])]
    descriptors = np.concatenate([describe(picture, rivals=True)[1] for picture in pictures])
    arrays = {name: array.astype(np.float16) for name, array in asdict(fit(descriptors, rng)).items()}
    np.savez(FILE, **arrays)


if __name__ == "__main__":
    main()
