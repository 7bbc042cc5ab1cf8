"""Gathers color and texture features over all the frames of a shot (section 5.1)."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from av.video.reformatter import VideoReformatter

from catalog.models import Still
from catalog.video.display import Display
from catalog.video.reel import Reel, Span
from catalog.video.shots import span_of
from catalog.video.stills import key_frame_prefix, open_stored
from features.extractors.base import Arrays, Pooling
from features.video.cutting import miniature_of
from features.vision.cuts.footage import is_blank
from features.vision.picture import Picture


@dataclass(frozen=True)
class Clip:
    """A stretch of a stored video."""

    file_name: str
    span: Span


def clip_of(still_id: int) -> Clip | None:
    """The frames that a still stands for, if it is a shot's first key frame."""
    first_stills = Still.objects.filter(position=0, item__original__video__isnull=False)
    still = first_stills.filter(pk=still_id).select_related("item__original__video").first()
    if still is None:
        return None
    original, span = still.item.original, span_of(still.item)
    is_key_frame = still.key.startswith(key_frame_prefix(original.sha256, span))
    return Clip(original.video.playable_name, span) if is_key_frame else None


def pool(clip: Clip, poolings: Mapping[str, Pooling]) -> dict[str, Arrays]:
    """Each extractor's features, from one pass over the frames. Empty if they are all blank."""
    sums: dict[str, Arrays] = defaultdict(dict)
    count, side, scaler = 0, max(pooling.side for pooling in poolings.values()), VideoReformatter()
    with open_stored(clip.file_name) as file:
        display = Display.of(file)
        for frame in Reel(file).frames_in(clip.span):
            if is_blank(miniature_of(frame.decoded, scaler)):
                continue
            rgb = display.rgb(frame.decoded, side)
            picture = Picture(rgb, zoom=max(display.size) / max(rgb.shape[:2]))
            count += 1
            for name, pooling in poolings.items():
                for part, values in pooling.measure(picture.within(pooling.side)).items():
                    sums[name][part] = sums[name].get(part, 0) + values.astype(np.float64)
    return {
        name: poolings[name].finish(
            {part: (total / count).astype(np.float32) for part, total in arrays.items()}
        )
        for name, arrays in sums.items()
    }
