"""A picture's tiles at every level, in one stored file, so that no request has to open the original.

The file starts with a table of each tile's offset and length, in the order of `Grid.number`; JPEGs follow.
"""

import io
import struct
import tempfile
from collections.abc import Callable
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from PIL import Image

from catalog.errors import Unreadable
from catalog.iiif.grid import TILE, Grid, Rectangle, Tile
from catalog.iiif.service import ImageService
from catalog.images.decoding import FullPicture, open_image
from catalog.images.names import pyramid_name

_ENTRY = struct.Struct("<QQ")


def encode_jpeg(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=90, subsampling="4:4:4")
    return buffer.getvalue()


def store_pyramid(service: ImageService) -> None:
    """Decode the original once and store its pyramid, or raise Unreadable. It needs no database."""
    try:
        original = default_storage.open(service.original)
    except FileNotFoundError:
        raise Unreadable("its original is missing") from None
    with original, open_image(original) as image, tempfile.TemporaryFile() as target:
        picture, grid = FullPicture(image), service.grid
        if (picture.width, picture.height) != (grid.width, grid.height):
            raise Unreadable("its original is not of the size that was recorded")
        _write(picture, grid, target)
        default_storage.save(pyramid_name(service.key), File(target))


def _write(picture: FullPicture, grid: Grid, target: IO[bytes]) -> None:
    table = bytearray(grid.count * _ENTRY.size)
    target.write(table)

    # Depth first, so that only a few tiles of each level are in memory at a time.
    def make(tile: Tile) -> Image.Image:
        place = grid.rectangle(tile)
        if tile.level == 0:
            image = picture.crop(*place)
        else:
            width, height = grid.size(tile.level - 1)
            below = Rectangle(
                2 * place.left, 2 * place.top, min(2 * place.right, width), min(2 * place.bottom, height)
            )
            image = stitch(grid, tile.level - 1, below, make).reduce(2)
        jpeg = encode_jpeg(image)
        _ENTRY.pack_into(table, grid.number(tile) * _ENTRY.size, target.tell(), len(jpeg))
        target.write(jpeg)
        return image

    make(Tile(grid.top, 0, 0))
    target.seek(0)
    target.write(table)


def stitch(grid: Grid, level: int, part: Rectangle, load: Callable[[Tile], Image.Image]) -> Image.Image:
    """A part of a level, put together from its tiles."""
    image = Image.new("RGB", part.size)
    for tile in grid.tiles_under(level, part):
        image.paste(load(tile), (tile.column * TILE - part.left, tile.row * TILE - part.top))
    return image


class Pyramid:
    def __init__(self, grid: Grid, file: IO[bytes]) -> None:
        self.grid, self._file = grid, file

    def jpeg(self, tile: Tile) -> bytes:
        self._file.seek(self.grid.number(tile) * _ENTRY.size)
        offset, length = _ENTRY.unpack(self._file.read(_ENTRY.size))
        self._file.seek(offset)
        return self._file.read(length)

    def image(self, tile: Tile) -> Image.Image:
        return Image.open(io.BytesIO(self.jpeg(tile)), formats=["JPEG"])
