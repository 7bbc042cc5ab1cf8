"""A label map as it is stored and served, and what can be read from it."""

import cv2
import numpy as np

from features.vision.geometry import Box, Match, Point

GREY_STEP = 10  # region n is grey level 10 (n + 1), and what is transparent is black
OUTLINE_TOLERANCE = 0.8  # pixels


def to_png(labels: np.ndarray) -> np.ndarray:
    """The bytes of a grey PNG file."""
    levels = ((labels + 1) * GREY_STEP).astype(np.uint8)
    return cv2.imencode(".png", levels, [cv2.IMWRITE_PNG_COMPRESSION, 6])[1].ravel()


def from_png(png: np.ndarray) -> np.ndarray:
    return np.asarray(cv2.imdecode(png, cv2.IMREAD_GRAYSCALE), np.int32) // GREY_STEP - 1


def region_at(labels: np.ndarray, point: Point) -> int:
    """The region under a point of the picture, or UNPAINTED."""
    height, width = labels.shape
    return int(labels[min(int(point[1] * height), height - 1), min(int(point[0] * width), width - 1)])


def outline(labels: np.ndarray, region: int) -> Match:
    """A region's box and outer boundary."""
    mask = (labels == region).astype(np.uint8)
    height, width = mask.shape
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    corners = cv2.approxPolyDP(max(contours, key=len), OUTLINE_TOLERANCE, closed=True)[:, 0]
    polygon = tuple((x, y) for x, y in ((corners + 0.5) / (width, height)).tolist())
    x, y, across, down = cv2.boundingRect(mask)
    return Match(
        Box(x / width, y / height, across / width, down / height), polygon if len(polygon) > 2 else None
    )
