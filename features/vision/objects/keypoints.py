"""A picture's keypoints, in 24 bytes each."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numba import njit

from features.vision.objects.descriptor import orientations, root_sift
from features.vision.objects.detector import Blobs, find_blobs, gaussian_pyramid
from features.vision.objects.verification import grid_cells
from features.vision.objects.vocabulary import asking_signatures, stored_signatures, vocabulary
from features.vision.picture import Picture

KEYPOINT_BYTES = 28  # with its posting
MOST_BLOBS = 1020  # a posting has ten bits for the keypoint
MOST_ASKING = 1200
DETECTION_AREA = 500_000  # pixels: every picture is resampled towards this
MOST_ENLARGEMENT = 2.5
# A stored frame is x and y in 65,535ths of the longer side, then a byte each for size and angle.
_SIZE_STEP, _LOG_SMALLEST = 1 / 36, -7.5


@dataclass(frozen=True)
class Keypoints:
    """Keypoints that ask. A frame is x, y, log size and angle, in the picture's longer side and radians."""

    frames: np.ndarray
    vectors: np.ndarray
    signatures: np.ndarray
    chance: np.ndarray

    @classmethod
    def telling(cls, frames: np.ndarray, vectors: np.ndarray) -> "Keypoints":
        """The keypoints that are least likely to match by chance, those first."""
        chance = vocabulary().chance(vectors)
        kept = np.argsort(chance, kind="stable")[:MOST_ASKING]
        return cls(frames[kept], vectors[kept], asking_signatures(vectors[kept]), chance[kept])


def describe(picture: Picture, rivals: bool = False, most: int = MOST_BLOBS) -> tuple[np.ndarray, np.ndarray]:
    """Frames and RootSIFT descriptors. `rivals` repeats a keypoint whose orientation is in doubt."""
    factor = min(math.sqrt(DETECTION_AREA / picture.grey.size), MOST_ENLARGEMENT)
    size = round(picture.width * factor), round(picture.height * factor)
    grey = cv2.resize(picture.grey, size, interpolation=cv2.INTER_CUBIC)
    mask = None
    if picture.mask is not None:
        mask = cv2.resize(picture.mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT) > 0
        # What lies around a cut-out is unknown; a middling grey is the least wrong guess.
        grey[~mask] = 110
    pyramid = gaussian_pyramid(grey)
    blobs = find_blobs(pyramid, mask, most)
    if not len(blobs.x):
        return np.empty((0, 4), np.float32), np.empty((0, 128), np.float32)
    kept, angle = orientations(pyramid, blobs, rivals)
    blobs = Blobs(blobs.x[kept], blobs.y[kept], blobs.sigma[kept])
    side = max(size)
    frames = np.stack(
        [(blobs.x + 0.5) / side, (blobs.y + 0.5) / side, np.log(blobs.sigma / side), angle], axis=1
    )
    return frames, root_sift(pyramid, blobs, angle)


def model_keypoints(picture: Picture) -> Keypoints:
    frames, descriptors = describe(picture, rivals=True)
    return Keypoints.telling(frames, vocabulary().project(descriptors))


def mirrored(frames: np.ndarray, descriptors: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """What `describe` would find in the picture's mirror image, without looking again."""
    frames = frames * np.array([-1, 1, 1, -1], np.float32) + np.array([width, 0, 0, math.pi], np.float32)
    return frames, descriptors.reshape(-1, 4, 4, 8)[:, ::-1, :, -np.arange(8)].reshape(-1, 128)


def stored_keypoints(picture: Picture, room: int) -> dict[str, np.ndarray]:
    """As many of the best as fit in `room` bytes."""
    frames, descriptors = describe(picture, most=min(room // KEYPOINT_BYTES, MOST_BLOBS))
    size = np.rint((frames[:, 2] - _LOG_SMALLEST) / _SIZE_STEP).clip(0, 255)
    angle = np.rint(frames[:, 3] * (128 / math.pi)) % 256
    packed = np.column_stack([np.rint(frames[:, :2] * 65535), size * 256 + angle]).astype(np.uint16)
    order = np.argsort(grid_cells(unpack_frames(packed)), kind="stable")
    vectors = vocabulary().project(descriptors[order])
    return {
        "frames": packed[order],
        "signatures": stored_signatures(vectors),
        "words": vocabulary().words(vectors),
    }


@njit(cache=True, nogil=True)
def unpack_frames(stored: np.ndarray) -> np.ndarray:
    frames = np.empty((len(stored), 4), np.float32)
    for k in range(len(stored)):
        frames[k, 0], frames[k, 1] = stored[k, 0] * (1 / 65535), stored[k, 1] * (1 / 65535)
        frames[k, 2] = (stored[k, 2] >> 8) * _SIZE_STEP + _LOG_SMALLEST
        frames[k, 3] = (stored[k, 2] & 255) * (math.pi / 128)
    return frames
