"""The one coordinate convention.

Positions are fractions of the upright picture, from its top-left corner. Angles are degrees,
counter-clockwise as seen on screen.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        """The smallest box that holds the points, cut to the picture."""
        xs, ys = zip(*((min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)) for x, y in points), strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def corners(self) -> tuple[Point, ...]:
        """Clockwise from the top left."""
        right, bottom = self.x + self.width, self.y + self.height
        return (self.x, self.y), (right, self.y), (right, bottom), (self.x, bottom)

    def pixels(self, width: int, height: int) -> tuple[slice, slice]:
        """The rows and columns under the box in a picture of that size: at least one of each."""
        return _span(self.y, self.height, height), _span(self.x, self.width, width)


WHOLE = Box(0.0, 0.0, 1.0, 1.0)


@dataclass(frozen=True)
class Match:
    """A place in a picture that answered a query. An object's match also has its outline and pose."""

    box: Box
    polygon: tuple[Point, ...] | None = None
    scale: float | None = None
    rotation: float | None = None


def _span(start: float, length: float, size: int) -> slice:
    first = min(math.floor(start * size + 0.5), size - 1)
    return slice(first, min(max(math.floor((start + length) * size + 0.5), first + 1), size))
