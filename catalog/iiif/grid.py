"""How a picture divides into levels and tiles."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

TILE = 512


class Rectangle(NamedTuple):
    """Whole pixels, in the order that Pillow takes them."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top


class Tile(NamedTuple):
    level: int
    column: int
    row: int


@dataclass(frozen=True)
class Grid:
    """Level 0 is the picture itself. Each further level halves the one before, rounding up."""

    width: int
    height: int

    @property
    def top(self) -> int:
        """The first level that fits in one tile."""
        return ((max(self.width, self.height) - 1) // TILE).bit_length()

    def size(self, level: int) -> tuple[int, int]:
        return _divided_up(self.width, 2**level), _divided_up(self.height, 2**level)

    def shape(self, level: int) -> tuple[int, int]:
        """A level's columns and rows of tiles."""
        width, height = self.size(level)
        return _divided_up(width, TILE), _divided_up(height, TILE)

    def rectangle(self, tile: Tile) -> Rectangle:
        """A tile's place in its level."""
        width, height = self.size(tile.level)
        left, top = tile.column * TILE, tile.row * TILE
        return Rectangle(left, top, min(left + TILE, width), min(top + TILE, height))

    def tiles_under(self, level: int, part: Rectangle) -> list[Tile]:
        rows = range(part.top // TILE, _divided_up(part.bottom, TILE))
        columns = range(part.left // TILE, _divided_up(part.right, TILE))
        return [Tile(level, column, row) for row, column in product(rows, columns)]

    def number(self, tile: Tile) -> int:
        """A tile's place among all tiles, counted level by level and row by row."""
        before = sum(columns * rows for columns, rows in map(self.shape, range(tile.level)))
        return before + tile.row * self.shape(tile.level)[0] + tile.column

    @property
    def count(self) -> int:
        return self.number(Tile(self.top, 0, 0)) + 1


def _divided_up(number: int, divisor: int) -> int:
    return -(-number // divisor)
