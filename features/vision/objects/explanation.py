"""The three steps for one sighting, with what each of them saw (C-BIRD, figures 9 and 10)."""

import math
from dataclasses import dataclass

import numpy as np

from features.vision.objects.hypothesis import color_share, hypotheses
from features.vision.objects.model import Model
from features.vision.objects.scene import Scene
from features.vision.objects.shape import BINS, accumulate, bin_width, edges_near
from features.vision.objects.sighting import Sighting
from features.vision.objects.texture import texture_histograms, texture_support
from features.vision.objects.three_step import edges_met, pose_of, trials


@dataclass(frozen=True, eq=False)
class Steps:
    """Poses are as in `model.py`. Where the three steps alone would miss the object, keypoints gave the pose."""

    by_colors: bool
    hypothesis: np.ndarray
    colors_in_place: float
    histograms: np.ndarray
    texture: float
    votes: np.ndarray
    pose: np.ndarray
    edge_points: np.ndarray
    edges_met: np.ndarray


def explain(model: Model, scene: Scene, sighting: Sighting) -> Steps:
    pose = pose_of(model, scene, sighting)
    size = math.hypot(*pose[2:])
    found = (each for each in trials(model, scene, hypotheses(model, scene)) if each.verified)
    trial = next((each for each in found if np.linalg.norm(each.pose - pose) < 0.25 * size), None)
    hypothesis = trial.hypothesis[:4] if trial else pose
    histograms, level, width = (
        texture_histograms(model, scene, hypothesis),
        model.level(size),
        bin_width(size),
    )
    voters = edges_near(scene.edges, pose[0], pose[1], (math.hypot(*model.extent) * size + width * BINS) / 2)
    return Steps(
        trial is not None,
        hypothesis,
        color_share(model, scene, hypothesis),
        histograms,
        texture_support(model, histograms),
        accumulate(voters, level.r_table, level.r_starts, pose[2], pose[3], width),
        pose,
        *edges_met(model, scene, pose),
    )
