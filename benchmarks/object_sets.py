"""The planted, dimmed and copied sets, made from the shared sets with a seed."""

import io
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

SCENE = (640, 480)
PLANTINGS = 5
PLAIN_SCENES = 200
COPIES = 200


@dataclass(frozen=True)
class Planting:
    cutout: Path
    centre: tuple[float, float]  # of the cut-out's frame, in fractions of the scene
    scale: float
    rotation: float


def planted(data: Path, seed: int) -> Iterator[tuple[Image.Image, Planting | None]]:
    """Each cut-out in five scenes, at scale 0.7 to 2 and any rotation, then 200 plain scenes."""
    rng = np.random.default_rng(seed)
    photographs = sorted((data / "corel-1k/images").iterdir())
    scenes = (
        ImageOps.fit(Image.open(photographs[i]).convert("RGB"), SCENE)
        for i in rng.permutation(len(photographs))
    )
    for path in sorted((data / "cutouts/images").iterdir()):
        for _ in range(PLANTINGS):
            scene, scale, rotation = (
                next(scenes),
                math.exp(rng.uniform(math.log(0.7), math.log(2))),
                rng.uniform(0, 360),
            )
            cutout = ImageOps.scale(Image.open(path), scale).rotate(
                rotation, Image.Resampling.BICUBIC, expand=True
            )
            left, top = (int(rng.integers(SCENE[axis] - cutout.size[axis])) for axis in (0, 1))
            scene.paste(cutout, (left, top), cutout)
            centre = (left + cutout.width / 2) / SCENE[0], (top + cutout.height / 2) / SCENE[1]
            yield scene, Planting(path, centre, scale, rotation)
    for _ in range(PLAIN_SCENES):
        yield next(scenes), None


def dimmed(photograph: Image.Image, rng: np.random.Generator) -> Image.Image:
    """The photograph with a third of its contrast, dim and tinted, under a patch of glare and with sensor noise."""
    pixels = np.asarray(photograph.convert("RGB"), np.float32)
    pixels = (pixels.mean() + (pixels - pixels.mean()) * rng.uniform(0.25, 0.45)) * rng.uniform(0.35, 0.6)
    y, x = np.ogrid[: photograph.height, : photograph.width]
    away = np.hypot(x - rng.uniform(0, photograph.width), y - rng.uniform(0, photograph.height))
    glare = 90 * np.exp(-((6 * away / photograph.width) ** 2))
    pixels = pixels * rng.uniform(0.6, 1.1, 3) + glare[..., None] + rng.normal(0, 2, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def _cropped(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    left, top = rng.uniform(0, 0.3, 2) * image.size
    return image.crop((left, top, left + 0.7 * image.width, top + 0.7 * image.height))


def _captioned(image: Image.Image, _: np.random.Generator) -> Image.Image:
    image = image.copy()
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0.82 * image.height, image.width, image.height), "black")
    draw.text(
        (4, 0.85 * image.height), "Picture of the week", "white", ImageFont.load_default(image.height / 10)
    )
    return image


EDITS: dict[str, Callable[[Image.Image, np.random.Generator], Image.Image]] = {
    "halved": lambda image, _: ImageOps.scale(image, 0.5),
    "cropped": _cropped,
    "mirrored": lambda image, _: ImageOps.mirror(image),
    "captioned": _captioned,
    "grey": lambda image, _: image.convert("L").convert("RGB"),
    "brightened": lambda image, _: ImageEnhance.Brightness(image).enhance(1.4),
    "framed": lambda image, _: ImageOps.expand(image, image.width // 10, "white"),
}


def copied(data: Path, seed: int) -> Iterator[tuple[bytes, Path]]:
    """200 photographs, each with two edits and saved at JPEG quality 40, beside its original."""
    rng = np.random.default_rng(seed)
    photographs = sorted((data / "corel-1k/images").iterdir())
    for number in rng.choice(len(photographs), COPIES, replace=False):
        image = Image.open(photographs[number]).convert("RGB")
        for edit in rng.choice(list(EDITS), 2, replace=False):
            image = EDITS[edit](image, rng)
        yield jpeg(image, 40), photographs[number]


def jpeg(image: Image.Image, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return file.getvalue()
