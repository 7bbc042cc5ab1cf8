"""The pixels that answer an image request: region, then size, rotation, quality and format (section 4.6)."""

import io
import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from django.core.files.storage import default_storage
from PIL import Image

from catalog.iiif.building import PATIENCE_SECONDS, Busy, open_pyramid
from catalog.iiif.grid import TILE, Grid, Rectangle
from catalog.iiif.parameters import ImageRequest
from catalog.iiif.pyramid import Pyramid, encode_jpeg, stitch
from catalog.iiif.service import ENLARGED_AREA, ImageService
from catalog.images.decoding import fitted_size
from catalog.images.names import SIZES, rendition_name

RESAMPLING = Image.Resampling.BICUBIC
# How far the filter reaches, in pixels of the answer or of its source, whichever are larger.
FILTER_REACH = 2
# A squashed answer may read this many pixels for each that it gives; beyond that it takes a coarser level.
MOST_READ = 16

Edges = tuple[float, float, float, float]

_large_answer = threading.Lock()


def render(service: ImageService, request: ImageRequest) -> bytes:
    """Raises Busy or Unreadable."""
    if _preview_will_do(service, request):
        return _finish(_from_preview(service, request), request)
    with open_pyramid(service) as pyramid:
        level = _level_for(pyramid.grid, request)
        edges = _in_level(pyramid.grid, level, request.region)
        if jpeg := _stored_tile(pyramid, level, edges, request):
            return jpeg
        with _turn(request):
            return _finish(_from_pyramid(pyramid, level, edges, request.size), request)


@contextmanager
def _turn(request: ImageRequest) -> Iterator[None]:
    """A process makes one large answer at a time, which bounds its memory."""
    if math.prod(request.size) <= ENLARGED_AREA:
        yield
        return
    if not _large_answer.acquire(timeout=PATIENCE_SECONDS):
        raise Busy
    try:
        yield
    finally:
        _large_answer.release()


def _preview_will_do(service: ImageService, request: ImageRequest) -> bool:
    held = fitted_size(service.width, service.height, SIZES["preview"])
    full = (service.width, service.height)
    return held == full or all(
        wanted <= math.ceil(part * kept / whole)
        for wanted, part, kept, whole in zip(request.size, request.region.size, held, full, strict=True)
    )


def _from_preview(service: ImageService, request: ImageRequest) -> Image.Image:
    (width, height), (across, down) = request.size, request.region.size
    with default_storage.open(rendition_name(service.key, "preview")) as file:
        preview = Image.open(file, formats=["JPEG"])
        # Decoding at a half or less is cheaper. Twice what is needed leaves the filter something to work on.
        preview.draft(None, (2 * width * service.width // across, 2 * height * service.height // down))
        left, top, right, bottom = request.region
        edges = (
            left * preview.width / service.width,
            top * preview.height / service.height,
            right * preview.width / service.width,
            bottom * preview.height / service.height,
        )
        return preview.resize(request.size, RESAMPLING, edges)


def _level_for(grid: Grid, request: ImageRequest) -> int:
    """The coarsest level that holds all the detail asked for."""
    affordable = max(MOST_READ * math.prod(request.size), ENLARGED_AREA)

    def will_do(level: int) -> bool:
        held = [math.ceil(side / 2**level) for side in request.region.size]
        finer = math.prod(request.region.size) / 4 ** (level - 1)
        return (held[0] >= request.size[0] and held[1] >= request.size[1]) or finer > affordable

    return next((level for level in range(grid.top, 0, -1) if will_do(level)), 0)


def _in_level(grid: Grid, level: int, region: Rectangle) -> Edges:
    width, height = grid.size(level)
    left, top, right, bottom = (edge / 2**level for edge in region)
    return (
        left,
        top,
        width if region.right == grid.width else right,
        height if region.bottom == grid.height else bottom,
    )


def _stored_tile(pyramid: Pyramid, level: int, edges: Edges, request: ImageRequest) -> bytes | None:
    """The stored bytes, if they are what was asked for, as they are for every request of a deep zoom."""
    if (
        request.mirrored
        or request.rotation
        or request.format != "jpg"
        or request.quality in ("gray", "bitonal")
    ):
        return None
    left, top = int(edges[0]), int(edges[1])
    [tile] = pyramid.grid.tiles_under(level, Rectangle(left, top, left + 1, top + 1))
    place = pyramid.grid.rectangle(tile)
    return pyramid.jpeg(tile) if place == edges and place.size == request.size else None


def _from_pyramid(pyramid: Pyramid, level: int, edges: Edges, size: tuple[int, int]) -> Image.Image:
    """Scaled in bands, so that memory holds the answer and a few rows of tiles, but never the whole region."""
    grid, (left, top, right, bottom), (width, height) = pyramid.grid, edges, size
    level_width, level_height = grid.size(level)
    step_across, step_down = (right - left) / width, (bottom - top) / height
    margin_across, margin_down = (
        0 if step == 1 else FILTER_REACH * max(step, 1) for step in (step_across, step_down)
    )
    first, last = max(int(left - margin_across), 0), min(math.ceil(right + margin_across), level_width)
    load = lru_cache(maxsize=3 * ((last - first) // TILE + 2))(pyramid.image)

    answer = Image.new("RGB", size)
    rows = math.ceil(2 * TILE / step_down)
    for start in range(0, height, rows):
        end = min(start + rows, height)
        upper, lower = top + start * step_down, min(top + end * step_down, bottom)
        part = Rectangle(
            first, max(int(upper - margin_down), 0), last, min(math.ceil(lower + margin_down), level_height)
        )
        inside = (left - part.left, upper - part.top, right - part.left, lower - part.top)
        answer.paste(
            stitch(grid, level, part, load).resize((width, end - start), RESAMPLING, inside), (0, start)
        )
    return answer


def _finish(image: Image.Image, request: ImageRequest) -> bytes:
    if request.mirrored:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if request.rotation:
        image = image.rotate(-request.rotation, expand=True)
    if request.quality in ("gray", "bitonal"):
        image = image.convert("L")
    if request.quality == "bitonal":
        image = image.convert("1", dither=Image.Dither.NONE)
    if request.format == "jpg":
        return encode_jpeg(image)
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=1)
    return buffer.getvalue()
