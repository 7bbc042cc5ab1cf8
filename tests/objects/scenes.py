"""Drawn objects, and scenes with objects in them."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from tests.library import sample

PINK, WHITE, PURPLE = (232, 120, 160), (245, 245, 240), (96, 40, 130)


def pink_book():
    book = Image.new("RGBA", (150, 200), PINK)
    draw = ImageDraw.Draw(book)
    draw.rectangle((20, 18, 132, 52), WHITE)
    draw.rectangle((40, 118, 120, 146), WHITE)
    draw.text((16, 66), "ACTIVE", PURPLE, ImageFont.load_default(30), stroke_width=2)
    return book


def decoy_book(seed):
    """The pink book's colors, in about the same amounts and another arrangement."""
    rng = np.random.default_rng(seed)
    book = Image.new("RGBA", (150, 200), PINK)
    draw = ImageDraw.Draw(book)
    x, y = rng.integers(8, 30), rng.integers(8, 30)
    draw.rectangle((x, y, x + 30, y + 130), WHITE)
    draw.ellipse((x + 50, y + 95, x + 108, y + 155), WHITE)
    draw.polygon([(x + 55, y), (x + 110, y + 20), (x + 60, y + 55)], PURPLE)
    return book


def toy():
    """A plain thing that is no rectangle, with green under its transparent parts."""
    picture = Image.new("RGBA", (140, 110), (0, 255, 0, 0))
    draw = ImageDraw.Draw(picture)
    draw.polygon([(4, 106), (136, 106), (136, 70), (60, 60), (50, 4), (10, 20)], (20, 70, 200))
    draw.ellipse((78, 30, 128, 80), (250, 210, 30))
    return picture


def desk(seed=0):
    grain = cv2.resize(np.random.default_rng(seed).normal(0, 10, (24, 8, 1)), (640, 480))
    return Image.fromarray((grain[..., None] + (130, 110, 80)).astype(np.uint8))


def photograph(name, size=(640, 480)):
    return ImageOps.fit(Image.fromarray(sample(name, 800)), size)


def planted(scene, thing, centre, scale=1.0, rotation=0):
    thing = ImageOps.scale(thing.convert("RGBA"), scale).rotate(
        rotation, Image.Resampling.BICUBIC, expand=True
    )
    scene = scene.copy()
    scene.paste(thing, (centre[0] - thing.width // 2, centre[1] - thing.height // 2), thing)
    return scene


def middle(match, size=(640, 480)):
    x, y, width, height = match["box"]
    return (x + width / 2) * size[0], (y + height / 2) * size[1]
