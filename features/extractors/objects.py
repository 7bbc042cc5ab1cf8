"""What the search for objects and copies keeps of a picture: keypoints, locales, edges and a miniature."""

import numpy as np

from features.extractors.base import Arrays, Extractor
from features.vision.objects.keypoints import stored_keypoints
from features.vision.objects.miniature import fingerprint, miniature
from features.vision.objects.scene import Scene
from features.vision.picture import Picture


def describe(picture: Picture) -> Arrays:
    small = miniature(picture)
    return {
        **stored_keypoints(picture),
        **Scene.of(picture).packed(),
        "miniature": small[None],
        "fingerprint": np.array([fingerprint(small)]),
        "original": np.array([[picture.width, picture.height]], np.float32) * np.float32(picture.zoom),
    }


EXTRACTOR = Extractor("objects", 2, describe)
