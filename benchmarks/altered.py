"""Sets made from other sets with a seed: relit photographs, and single objects against varied backgrounds."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

# MSRC's classes that are things with a shape, as against stuff such as grass.
THINGS = {
    "aeroplane",
    "bicycle",
    "bird",
    "boat",
    "car",
    "cat",
    "chair",
    "cow",
    "dog",
    "face",
    "flower",
    "sheep",
    "sign",
}
OBJECT_SIDE = 256


def read(path: Path, mode: str = "RGB") -> np.ndarray:
    return np.array(Image.open(path).convert(mode))


def random_crop(rgb: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    height, width = round(share * rgb.shape[0]), round(share * rgb.shape[1])
    top, left = rng.integers(rgb.shape[0] - height + 1), rng.integers(rgb.shape[1] - width + 1)
    return rgb[top : top + height, left : left + width]


def relit(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Cropped to 80% a side, with each linear channel scaled by 0.25 to 1."""
    encoded = random_crop(rgb, 0.8, rng) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
    linear *= rng.uniform(0.25, 1, 3)
    encoded = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return np.rint(255 * encoded).astype(np.uint8)


def posed(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turned by up to 30°, enlarged by up to a fifth, and stretched by up to 15%."""
    height, width = rgb.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-30, 30), rng.uniform(1, 1.2))
    matrix[0] *= rng.uniform(0.85, 1.15)
    return cv2.warpAffine(rgb, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def things(data: Path, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """The largest thing of each class in each MSRC picture, moved onto a part of an unrelated photograph."""
    folder, backgrounds = data / "regions", sorted((data / "captions/images").iterdir())
    truth = json.loads((folder / "truth.json").read_text())
    for name, mask in truth["masks"].items():
        rgb, classes = read(folder / "images" / name), np.array(Image.open(folder / mask))
        for number in np.unique(classes):
            if (label := truth["classes"].get(str(number))) not in THINGS:
                continue
            _, pieces, stats, _ = cv2.connectedComponentsWithStats((classes == number).astype(np.uint8))
            largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
            x, y, width, height, area = stats[largest]
            if area >= 1500:
                cutout = np.dstack([rgb, 255 * (pieces == largest)]).astype(np.uint8)
                yield label, _staged(cutout[y : y + height, x : x + width], backgrounds, rng)


def recolored_objects(data: Path, rng: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """Twelve versions of each cut-out, each of another hue and a little bent: only its shape is its own."""
    backgrounds = sorted((data / "captions/images").iterdir())
    for path in sorted((data / "cutouts/images").iterdir()):
        cutout = np.pad(read(path, "RGBA"), ((8, 8), (8, 8), (0, 0)))
        height, width = cutout.shape[:2]
        for _ in range(12):
            hsv = cv2.cvtColor(cutout[..., :3], cv2.COLOR_RGB2HSV_FULL)
            hsv[..., 0] += rng.integers(256, dtype=np.uint8)
            recolored = np.dstack([cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB_FULL), cutout[..., 3]])
            bend = cv2.resize(rng.normal(0, 4, (4, 4, 2)), (width, height), interpolation=cv2.INTER_CUBIC)
            x, y = (
                (np.dstack(np.meshgrid(range(width), range(height))) + bend)
                .astype(np.float32)
                .transpose(2, 0, 1)
            )
            yield path.stem, _staged(cv2.remap(recolored, x, y, cv2.INTER_LINEAR), backgrounds, rng)


def _staged(cutout: np.ndarray, backgrounds: list[Path], rng: np.random.Generator) -> np.ndarray:
    """The cut-out with uneven margins, on white or on part of a photograph."""
    margins = (rng.uniform(0.02, 0.2, (2, 2)) * np.reshape(cutout.shape[:2], (2, 1))).astype(int)
    framed = np.pad(cutout, (*margins.tolist(), (0, 0)))
    zoom = OBJECT_SIDE / max(framed.shape)
    front = Image.fromarray(cv2.resize(framed, None, fx=zoom, fy=zoom))
    ground = Image.new("RGB", front.size, "white")
    if rng.random() < 0.75:
        scene = random_crop(read(backgrounds[rng.integers(len(backgrounds))]), 0.6, rng)
        ground = Image.fromarray(scene).resize(front.size)
    ground.paste(front, mask=front)
    return np.array(ground)
