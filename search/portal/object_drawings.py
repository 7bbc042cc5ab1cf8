"""Locales and the three steps as the parts of SVG drawings, after figures 8 to 10 of C-BIRD."""

import base64
from typing import Any

import cv2
import numpy as np

from features.vision.objects.explanation import Steps
from features.vision.objects.finding import Sought
from features.vision.objects.locales import Locales
from features.vision.objects.model import Model
from features.vision.objects.tiles import TILE

MODEL_SIDE = 400
DASH = 3  # half the length of an edge point's stroke, in pixels


def locale_drawings(locales: Locales, most: int) -> list[dict[str, Any]]:
    return [
        {
            "color": _css(locales.colors[number]),
            "envelope": "".join(
                f"M{column * TILE} {row * TILE}h{TILE}v{TILE}h-{TILE}z"
                for row, column in np.argwhere(locales.envelope(number))
            ),
            "mass": round(locales.mass[number]),
            "centroid": [round(value) for value in locales.centroids[number]],
            "eccentricity": round(locales.eccentricity[number]),
            "radius": round(locales.eccentricity[number] ** 0.5),
        }
        for number in range(min(most, len(locales.mass)))
    ]


def step_drawings(sought: Sought, steps: Steps) -> dict[str, Any]:
    model = sought.model
    size = model.extent * MODEL_SIDE
    shown = model.picture.within(MODEL_SIDE)
    points = steps.edge_points
    along = (
        (points[:, 2] + 1j * points[:, 3]) * 1j * np.exp(1j * np.arctan2(steps.pose[3], steps.pose[2])) * DASH
    )
    places, met = _placed(points, steps.pose), steps.edges_met > 0
    return {
        "steps": steps,
        "model": _embedded(np.dstack([shown.rgb[..., ::-1], shown.visible * np.uint8(255)])),
        "model_size": [round(side) for side in size],
        "model_mfcs": _mfcs(model, np.array([*size / 2, MODEL_SIDE, 0])),
        "scene_mfcs": _mfcs(model, steps.hypothesis),
        "guessed_outline": " ".join(map(_pair, _placed(sought.outline - model.extent / 2, steps.hypothesis))),
        "textures": [
            {
                "color": _css(color),
                "model": _grey_map(pair[0], pair.max()),
                "scene": _grey_map(pair[1], pair.max()),
                "support": pair.min(axis=0).sum(),
            }
            for color, pair in zip(model.palette, steps.histograms, strict=False)
            if pair[0].any()
        ],
        "votes": _grey_map(steps.votes, steps.votes.max()),
        "met": _strokes(places[met], along[met]),
        "missed": _strokes(places[~met], along[~met]),
        "met_share": met.sum() / max(len(met), 1),
    }


def _mfcs(model: Model, pose: np.ndarray) -> dict[str, Any]:
    """The centroids of the Most Frequent Colors, and the vectors from the first to the others."""
    places = _placed(model.mfcs, pose)
    return {
        "centroids": [
            {"x": round(place.real), "y": round(place.imag), "color": _css(color)}
            for place, color in zip(places, model.palette, strict=False)
        ],
        "vectors": "".join(f"M{_pair(places[0])}L{_pair(place)}" for place in places[1:]),
    }


def _placed(points: np.ndarray, pose: np.ndarray) -> np.ndarray:
    return complex(*pose[:2]) + complex(*pose[2:4]) * (points[:, 0] + 1j * points[:, 1])


def _strokes(middles: np.ndarray, halves: np.ndarray) -> str:
    return "".join(f"M{_pair(m - h)}L{_pair(m + h)}" for m, h in zip(middles, halves, strict=True))


def _pair(place: complex) -> str:
    return f"{place.real:.1f},{place.imag:.1f}"


def _css(color: np.ndarray) -> str:
    return f"#{color.tobytes().hex()}"


def _grey_map(values: np.ndarray, white: float) -> str:
    return _embedded(np.rint(255 * values / max(white, 1e-9)).astype(np.uint8))


def _embedded(pixels: np.ndarray) -> str:
    return "data:image/png;base64," + base64.b64encode(cv2.imencode(".png", pixels)[1].tobytes()).decode()
