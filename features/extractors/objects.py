"""What the search for objects and copies keeps of a picture: keypoints, locales, edges and a miniature."""

import numpy as np

from features.extractors.base import Arrays, Extractor
from features.vision.objects.keypoints import stored_keypoints
from features.vision.objects.miniature import fingerprint, miniature
from features.vision.objects.scene import Scene
from features.vision.picture import Picture

# Bytes a picture, index entries included. Recall grows with every keypoint, so they take all that is left.
BUDGET = 39_100
ENTRY_BYTES = 4  # of a locale, in the index of colors


def describe(picture: Picture) -> Arrays:
    small = miniature(picture)
    arrays = {
        **Scene.of(picture).packed(),
        "miniature": small[None],
        "fingerprint": np.array([fingerprint(small)]),
        "original": np.array([[picture.width, picture.height]], np.float32) * np.float32(picture.zoom),
    }
    taken = sum(rows.nbytes for rows in arrays.values()) + ENTRY_BYTES * len(arrays["colors"])
    return arrays | stored_keypoints(picture, BUDGET - taken)


EXTRACTOR = Extractor("objects", 3, describe)
