"""Whether the files derived from each original are whole. They have no checksums, so they are read."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from PIL import Image

from catalog.errors import Unreadable
from catalog.iiif.grid import Grid, Rectangle
from catalog.iiif.pyramid import Pyramid
from catalog.images.decoding import decode, open_image
from catalog.images.names import SIZES, mask_name, pyramid_name, rendition_name
from catalog.images.renditions import store_renditions
from catalog.ingest.door import READING_SECONDS
from catalog.models import Media, Original, Still
from catalog.models.videos import Video
from catalog.processes import run_apart
from catalog.video.container import open_container
from catalog.video.display import Display
from catalog.video.reel import Reel
from catalog.video.rendition import write_rendition
from catalog.video.stills import PREVIEW_SIDE, open_stored, store_frame
from cbird_site.preservation.findings import Finding, item_label
from cbird_site.preservation.fixity import check_original
from cbird_site.preservation.rows import in_batches
from cbird_site.work import Progress
from features.models import Attempt

# Grey levels by which a cell of two renditions' 8 × 8 miniatures may differ.
TOLERANCE = 32
REMAKING_SECONDS = 12 * 3600


def check_renditions(workers: int, progress: Progress) -> Iterator[Finding]:
    total, stills = Still.objects.count(), in_batches(Still.objects.select_related("item__original"))
    for done, (still, fault) in enumerate(run_apart(_check_still, stills, workers, READING_SECONDS), start=1):
        progress("Renditions", done, total)
        if fault and Still.objects.filter(pk=still.pk).exists():
            yield Finding(item_label(still.item), str(fault), partial(_remake, still))


def check_playables() -> Iterator[Finding]:
    for video in Video.objects.exclude(rendition="").select_related("original"):
        try:
            with open_stored(video.playable_name) as file, open_container(file):
                pass
        except (OSError, Unreadable):
            if Video.objects.filter(pk=video.pk).exists():
                problem = "the copy that browsers play is missing or damaged"
                yield Finding(f"video {video}", problem, partial(_replay, video))


def _check_still(still: Still) -> None:
    preview = _miniature(rendition_name(still.key, "preview"))
    for size in SIZES.keys() - {"preview"}:
        if np.abs(_miniature(rendition_name(still.key, size)) - preview).max() > TOLERANCE:
            raise Unreadable(f"its {size} rendition and its preview show different things")
    if default_storage.exists(mask_name(still.key)):
        _miniature(mask_name(still.key))
    elif _has_transparent_parts(still):
        raise Unreadable(f"{mask_name(still.key)} is missing")
    if default_storage.exists(pyramid_name(still.key)) and still.item.original.media == Media.IMAGE:
        _check_pyramid(still)


def _miniature(name: str) -> np.ndarray:
    try:
        with default_storage.open(name) as file, Image.open(file, formats=("JPEG", "PNG")) as image:
            image.draft("L", (128, 128))
            return np.array(image.convert("L").resize((8, 8), Image.Resampling.BILINEAR), dtype=int)
    except FileNotFoundError:
        raise Unreadable(f"{name} is missing") from None
    except (OSError, SyntaxError) as error:
        raise Unreadable(f"{name} is damaged") from error


def _has_transparent_parts(still: Still) -> bool:
    try:
        with default_storage.open(str(still.item.original.file)) as file, open_image(file) as image:
            return image.has_transparency_data and decode(image).mask is not None
    except (OSError, Unreadable):  # a video, or a fault that the fixity check reports
        return False


def _check_pyramid(still: Still) -> None:
    name, item = pyramid_name(still.key), still.item
    grid = Grid(item.width, item.height)
    with default_storage.open(name) as file:
        for level in range(grid.top + 1):
            for tile in grid.tiles_under(level, Rectangle(0, 0, *grid.size(level))):
                try:
                    image = Pyramid(grid, file).image(tile)
                    image.draft("L", (1, 1))
                    image.load()
                except Exception as error:  # a damaged table of offsets can raise nearly anything
                    raise Unreadable(f"{name} is damaged") from error


def _remake(still: Still) -> None:
    _do_apart(_store_again, still)
    # It may have been set aside for lack of its preview.
    Attempt.objects.filter(still=still.pk).delete()


def _store_again(still: Still) -> None:
    original = still.item.original
    _require_sound(original)
    with open_stored(str(original.file)) as file:
        if original.media == Media.VIDEO:
            display, frame = Display.of(file), Reel(file).frame_at(still.time or 0.0)
            store_frame(still.key, frame.time, display.rgb(frame.decoded, PREVIEW_SIDE))
        else:
            with open_image(file) as image:
                store_renditions(still.key, decode(image))
    default_storage.delete(pyramid_name(still.key))  # the next zoom makes it again


def _replay(video: Video) -> None:
    _do_apart(_store_playable, video)


def _store_playable(video: Video) -> None:
    _require_sound(video.original)
    with tempfile.TemporaryDirectory(prefix=".rendition-", dir=settings.CBIRD_HOME) as folder:
        path = Path(folder, "rendition")
        write_rendition(partial(open_stored, str(video.original.file)), path, damaged=bool(video.damage))
        with path.open("rb") as made:
            default_storage.save(video.playable_name, File(made))


def _require_sound(original: Original) -> None:
    try:
        check_original(original)
    except Unreadable:
        raise Unreadable("its original must be brought back first") from None


def _do_apart(function: Callable[[Any], None], row: Still | Video) -> None:
    for _row, fault in run_apart(function, [row], 1, REMAKING_SECONDS):
        if fault:
            raise fault
