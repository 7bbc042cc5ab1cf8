"""Image tile generation (C-BIRD, section 3.3.1): each tile's list of colors, with their geometry.

A list element is a row of sums over its pixels, so that merging two is adding them:
mass, red, green, blue, x, y, x² + y².
"""

import numpy as np
from numba import njit

TILE = 16  # pixels a side
SLOPE = 10  # grey levels: a pixel this far between two opposite neighbours is transitional
SUFFICIENT = 0.1  # the share of a tile that a color must have (section 3.2)
MASS, RED, GREEN, BLUE, X, Y, SQUARES = range(7)

# A color is packed ten bits a channel, so that one subtraction compares all three.
_ONES = 1 | 1 << 10 | 1 << 20
_DOMINANT, _TRANSITIONAL, _TRANSPARENT = 0, 1, 2


def tile_lists(rgb: np.ndarray, grey: np.ndarray, mask: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    """All tiles' elements as (n, 7) sums, and each one's tile, numbered row by row."""
    kinds = transitional_pixels(grey).view(np.uint8)
    if mask is not None:
        kinds[~mask] = _TRANSPARENT
    return _tile_lists(_assumed_colors(np.require(rgb, requirements=["C", "W"]).ravel(), kinds), kinds)


def transitional_pixels(grey: np.ndarray) -> np.ndarray:
    """True where a pixel lies on a slope of intensity, in any of four directions. The rest are dominant."""
    padded = np.pad(grey, 1, mode="edge").astype(np.int16)
    height, width = grey.shape
    darker, lighter = padded[1:-1, 1:-1] - SLOPE, padded[1:-1, 1:-1] + SLOPE
    sloped = np.zeros(grey.shape, bool)
    for y, x in ((0, 0), (0, 1), (0, 2), (1, 0)):
        one, other = padded[y : y + height, x : x + width], padded[2 - y :, 2 - x :][:height, :width]
        sloped |= (np.minimum(one, other) < darker) & (np.maximum(one, other) > lighter)
    return sloped


@njit(cache=True, nogil=True, inline="always")
def pack(red: float, green: float, blue: float) -> int:
    return int(red) | int(green) << 10 | int(blue) << 20


@njit(cache=True, nogil=True, inline="always")
def similar(one: int, other: int) -> bool:
    """Whether a packed color lies in the 32 × 32 × 32 box around another."""
    return np.int32(one - other + (512 + 16) * _ONES) & np.int32(0x3E0 * _ONES) == np.int32(512 * _ONES)


@njit(cache=True, nogil=True)
def _assumed_colors(channels: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Packed colors. A transitional pixel takes the nearest dominant color of its 5 × 5 neighbours, if any."""
    height, width = kinds.shape
    colors = np.empty(height * width, np.int32)
    for k in range(height * width):
        colors[k] = pack(channels[3 * k], channels[3 * k + 1], channels[3 * k + 2])
    own = colors.reshape(height, width)
    dominant = np.full((height + 4, width + 4), 1023 * _ONES, np.int32)
    for y in range(height):
        for x in range(width):
            dominant[y + 2, x + 2] = own[y, x] if kinds[y, x] == _DOMINANT else 1023 * _ONES
    nearest, chosen = np.empty(width, np.float32), np.empty(width, np.int32)
    for y in range(height):  # whole rows, without a branch, run on vectors
        row = own[y]
        for x in range(width):
            nearest[x], chosen[x] = 3 * 256**2, row[x]
        for neighbour in range(25):
            others = dominant[y + neighbour // 5, neighbour % 5 :]
            for x in range(width):
                one, other = row[x], others[x]
                red = np.float32(np.int32((one & 1023) - (other & 1023)))
                green = np.float32(np.int32((one >> 10 & 1023) - (other >> 10 & 1023)))
                blue = np.float32(np.int32((one >> 20) - (other >> 20)))
                distance = red * red + green * green + blue * blue
                chosen[x] = other if distance < nearest[x] else chosen[x]
                nearest[x] = min(distance, nearest[x])
        for x in range(width):
            row[x] = chosen[x]
    return own


@njit(cache=True, nogil=True, error_model="numpy")
def _tile_lists(colors: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    height, width = colors.shape
    rows, columns = -(-height // TILE), -(-width // TILE)
    most = int(rows * columns / SUFFICIENT)
    elements, tiles, count = np.empty((most, 7)), np.empty(most, np.int64), 0
    # A row is a color, then two words of four small sums each: (mass, x, y, x² + y²), (pixels, red, green, blue).
    listed = np.empty((TILE * TILE, 3), np.int64)
    queues = np.empty((2, TILE * TILE + 1), np.int64)
    for tile in range(rows * columns):
        top, left = tile // columns * TILE, tile % columns * TILE
        dominant, transitional = 0, 0
        for y in range(min(TILE, height - top)):
            for x in range(min(TILE, width - left)):
                kind, pixel = kinds[top + y, left + x], colors[top + y, left + x] << 8 | y << 4 | x
                queues[0, dominant], queues[1, transitional] = pixel, pixel
                dominant, transitional = (
                    dominant + (kind == _DOMINANT),
                    transitional + (kind == _TRANSITIONAL),
                )
        length = _enlist(queues[0, :dominant], listed, 0, True)
        length = _enlist(queues[1, :transitional], listed, length, False)
        for k in range(length):
            mass, x, y, squares = _fields(listed[k, 1])
            if mass >= SUFFICIENT * TILE * TILE:
                tint = _fields(listed[k, 2])
                for channel in (RED, GREEN, BLUE):
                    elements[count, channel] = tint[channel] * mass / tint[0]
                across, down = x + mass * (left + 0.5), y + mass * (top + 0.5)
                elements[count, MASS], elements[count, X], elements[count, Y] = mass, across, down
                elements[count, SQUARES] = squares + (across**2 + down**2 - x * x - y * y) / mass
                tiles[count] = tile
                count += 1
    return elements[:count], tiles[:count]


@njit(cache=True, nogil=True, error_model="numpy")
def _enlist(pixels: np.ndarray, listed: np.ndarray, length: int, dominant: bool) -> int:
    """Add pixels to a tile's color list, merge its similar elements, sort it by mass, and return its length."""
    k = 0
    for pixel in pixels:
        color, y, x = pixel >> 8, pixel >> 4 & 15, pixel & 15
        if not length or not similar(color, listed[k, 0]):  # most pixels join the element of the one before
            k = 0
            while k < length and not similar(color, listed[k, 0]):
                k += 1
            if k == length:
                listed[k, 0], listed[k, 1], listed[k, 2] = color, 0, 0
                length += 1
        listed[k, 1] += 1 | x << 9 | y << 27 | (x * x + y * y) << 45
        if dominant or not listed[k, 2]:
            listed[k, 2] += 1 | (color & 1023) << 9 | (color >> 10 & 1023) << 27 | (color >> 20) << 45
            if not listed[k, 2] & 7:  # the running average is brought up to date at every eighth pixel
                listed[k, 0] = _mean_color(listed[k, 2])
    kept = 0
    for k in range(length):
        color, place, tint = _mean_color(listed[k, 2]), listed[k, 1], listed[k, 2]
        slot = 0
        while slot < kept and not similar(color, listed[slot, 0]):
            slot += 1
        if slot < kept:
            place, tint = place + listed[slot, 1], tint + listed[slot, 2]
            color = _mean_color(tint)
        kept = max(kept, slot + 1)
        while slot and listed[slot - 1, 1] & 511 < place & 511:
            for field in range(3):
                listed[slot, field] = listed[slot - 1, field]
            slot -= 1
        listed[slot, 0], listed[slot, 1], listed[slot, 2] = color, place, tint
    return kept


@njit(cache=True, nogil=True, inline="always")
def _fields(sums: int) -> tuple[int, int, int, int]:
    return sums & 511, sums >> 9 & 0x3FFFF, sums >> 27 & 0x3FFFF, sums >> 45


@njit(cache=True, nogil=True, error_model="numpy")
def _mean_color(tint: int) -> int:
    pixels, red, green, blue = _fields(tint)
    share = 1 / pixels
    return pack(red * share + 0.5, green * share + 0.5, blue * share + 0.5)
