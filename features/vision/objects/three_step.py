"""The three-step matching algorithm (C-BIRD, section 4.2): color hypothesis, texture support, shape verification."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from features.vision.objects.hypothesis import GAIN, SHARE, SMALLEST, color_share, hypotheses
from features.vision.objects.model import MOST_EDGES, Model
from features.vision.objects.scene import Scene
from features.vision.objects.shape import aligned, peaks
from features.vision.objects.sighting import Sighting, distortion, local_similarity
from features.vision.objects.texture import texture_histograms, texture_support

COLORS_IN_PLACE = 0.45
TEXTURE_SUPPORT = 0.45  # the paper's 50%, less a little for occlusion
VOTES = 0.35  # of the R-table's edges, above the accumulate array's mean
VERIFIED, PERFECT = 0.16, 0.55  # shape above chance, times colors in place
PATIENCE = 24  # pictures in a row without the object, after which the less likely ones are left
FEWEST_INNER = 16
HEAD_ON = 0.04  # the distortion beyond which edges cannot be expected to meet
UNCHECKED = 0.66  # the confidence that such a sighting needs
ATTEMPTS = 4  # hypotheses of a picture that may fail
# The hypothesis is seldom exact, so the vote is taken for these changes of scale and rotation too.
_NEAR = np.exp(np.add.outer([-0.09, 0, 0.09], 1j * np.radians([-16, -8, 0, 8, 16]))).ravel()
_COARSE, _FINE, _MEASURE = np.array([6.0, 4.0, 3.0]), np.array([2.5, 2.0, 2.0]), np.array([2.0])
_ASIDE = np.array([[7, 3, 0, 0], [-3, 7, 0, 0], [-7, -3, 0, 0], [3, -7, 0, 0]])


@dataclass(frozen=True, eq=False)
class Trial:
    """How far a hypothesis got. What a failed step would have led to is None."""

    hypothesis: np.ndarray
    texture: float
    peak: np.ndarray | None = None  # the pose with most votes, and its share of them
    pose: np.ndarray | None = None
    fit: float = 0.0

    @property
    def verified(self) -> bool:
        return self.fit >= VERIFIED


def find_by_three_steps(
    model: Model, pictures: Iterable[int], scene_of: Callable[[int], Scene]
) -> list[Sighting]:
    """Make hypotheses in all the pictures, and try them in the order of their promise."""
    hopes = [(picture, hypotheses(model, scene_of(picture))) for picture in pictures]
    hopes.sort(key=lambda hope: -hope[1][:, GAIN].max(initial=0))
    sightings: list[Sighting] = []
    failures = 0
    for picture, found in hopes:
        scene, before = scene_of(picture), len(sightings)
        for trial in trials(model, scene, found):
            if trial.verified and trial.pose is not None:
                sightings.append(_sighting(model, scene, picture, trial.pose, trial.fit))
        failures = 0 if len(sightings) > before else failures + 1
        if failures >= PATIENCE:
            break
    return sightings


def trials(model: Model, scene: Scene, found: np.ndarray) -> Iterator[Trial]:
    """Take a scene's hypotheses through the second and third steps, but for those that repeat an earlier one."""
    tried: list[tuple[complex, complex, bool]] = []
    failures = 0
    for hypothesis in found[np.argsort(-found[:, GAIN])]:
        centre, turn = complex(*hypothesis[:2]), complex(*hypothesis[2:4])
        if hypothesis[SHARE] < COLORS_IN_PLACE or any(
            abs(centre - other) < 0.2 * abs(turn) and (settled or abs(turn / other_turn - 1) < 0.12)
            for other, other_turn, settled in tried
        ):
            continue
        yield (trial := try_hypothesis(model, scene, hypothesis))
        # A round thing may pass at several angles, so only a very good fit settles a place.
        tried.append((centre, turn, trial.fit > 0.4))
        failures += not trial.verified
        if failures >= ATTEMPTS:
            return


def confirmed(model: Model, scene: Scene, doubtful: Sighting) -> Sighting | None:
    """A few keypoints serve as the hypothesis where the colors made none."""
    pose, fit = _fitted(model, scene, pose_of(model, scene, doubtful))
    return _sighting(model, scene, doubtful.picture, pose, fit) if fit >= VERIFIED else None


def contradicted(model: Model, scene: Scene, sighting: Sighting) -> bool:
    """Whether a scene shows other colors or other markings there, as it does for a look-alike of the same shape."""
    if not scene.shows_colors:
        return False
    pose = pose_of(model, scene, sighting)
    if not model.is_grey and color_share(model, scene, pose) < COLORS_IN_PLACE:
        return True
    if distortion(sighting.homography, model.extent / 2) > HEAD_ON:
        return sighting.confidence < UNCHECKED
    pose, _ = _slid(model, scene, pose)
    return _shape_above_chance(model, scene, pose)[1] < VERIFIED


def pose_of(model: Model, scene: Scene, sighting: Sighting) -> np.ndarray:
    centre, turn = (max(scene.size) * z for z in local_similarity(sighting.homography, model.extent / 2))
    return np.array([centre.real, centre.imag, turn.real, turn.imag])


def edges_met(model: Model, scene: Scene, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The model's edge points, and how well each has an edge under it at this pose."""
    points = model.level(math.hypot(*pose[2:4])).points
    return points, aligned(scene.edges, points, pose, _MEASURE)[1].clip(0)


def try_hypothesis(model: Model, scene: Scene, hypothesis: np.ndarray) -> Trial:
    texture = texture_support(model, texture_histograms(model, scene, hypothesis))
    level = model.level(math.hypot(*hypothesis[2:4]))
    if texture < TEXTURE_SUPPORT or not len(level.points):
        return Trial(hypothesis, texture)
    found = peaks(
        scene.edges, level.r_table, level.r_starts, hypothesis, _NEAR, math.hypot(*model.extent) / 2
    )
    peak = found[found[:, 4].argmax()]
    if peak[4] < VOTES:
        return Trial(hypothesis, texture, peak)
    return Trial(hypothesis, texture, peak, *_fitted(model, scene, peak))


def _fitted(model: Model, scene: Scene, pose: np.ndarray) -> tuple[np.ndarray, float]:
    """The nearby pose at which the edges meet best, and how far shape and colors there exceed chance."""
    pose, met = _slid(model, scene, pose)
    if not len(met) or math.hypot(*pose[2:4]) < 0.8 * SMALLEST:
        return pose, 0.0
    if met.clip(0).mean() - _luck(met) < VERIFIED:
        return pose, 0.0
    whole, inner = _shape_above_chance(model, scene, pose)
    return pose, min(whole - _luck(met), inner) * color_share(model, scene, pose)


def _slid(model: Model, scene: Scene, pose: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    for most, slacks in ((MOST_EDGES // 2, _COARSE), (MOST_EDGES, _FINE)):
        pose, met = aligned(scene.edges, model.level(math.hypot(*pose[2:4])).points[:most], pose, slacks)
    return pose, met


def _luck(met: np.ndarray) -> float:
    return 1.5 / math.sqrt(len(met))


def _shape_above_chance(model: Model, scene: Scene, pose: np.ndarray) -> tuple[float, float]:
    """For all the model's edges, and for its inner ones: 1 if it has too few of those to tell.

    Clutter and stripes meet any edges. How many, shows when the model is put a little aside.
    """
    met = edges_met(model, scene, pose)[1]
    chance = np.mean([edges_met(model, scene, pose + aside)[1] for aside in _ASIDE], axis=0)

    def above(chosen: np.ndarray | slice) -> float:
        return float((met[chosen].mean() - chance[chosen].mean()) / (1.001 - chance[chosen].mean()))

    if len(met) < FEWEST_INNER:
        return 0.0, 1.0
    inner = model.level(math.hypot(*pose[2:4])).inner
    return above(slice(None)), above(inner) if inner.sum() >= FEWEST_INNER else 1.0


def _sighting(model: Model, scene: Scene, picture: int, pose: np.ndarray, fit: float) -> Sighting:
    x, y, a, b = pose / max(scene.size)
    homography = np.array([[a, -b, x], [b, a, y], [0, 0, 1]])
    homography[:2, 2] -= homography[:2, :2] @ model.extent / 2
    return Sighting(picture, homography, 0.5 + 0.45 * min((fit - VERIFIED) / (PERFECT - VERIFIED), 1.1))
