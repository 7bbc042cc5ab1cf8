"""A shot's stills in storage."""

from dataclasses import dataclass
from typing import BinaryIO, cast

import numpy as np
from django.core.files.storage import default_storage
from PIL import Image

from catalog.images.decoding import Pixels
from catalog.images.names import SIZES
from catalog.images.renditions import store_renditions
from catalog.video.display import Display
from catalog.video.reel import Reel, Span

PREVIEW_SIDE = SIZES["preview"]


@dataclass(frozen=True)
class StoredFrame:
    key: str
    time: float


def open_stored(name: str) -> BinaryIO:
    return cast(BinaryIO, default_storage.open(name))


def key_frame_prefix(sha256: str, shot: Span) -> str:
    """Key frames are named for their shot, so their names tell whether it has changed since they were chosen."""
    return f"{sha256}-{shot.start * 1000:.0f}-{shot.end * 1000:.0f}-"


def store_frame(key: str, time: float, rgb: np.ndarray) -> StoredFrame:
    image = Image.fromarray(rgb)
    store_renditions(key, Pixels(image, None, *image.size))
    return StoredFrame(key, time)


def store_stand_in(file: BinaryIO, sha256: str, time: float) -> StoredFrame:
    """The frame shown at that time, to stand for a shot until its key frames have been chosen."""
    display, frame = Display.of(file), Reel(file).frame_at(time)
    return store_frame(f"{sha256}-{time * 1000:.0f}", time, display.rgb(frame.decoded, PREVIEW_SIDE))
