"""Search by object model: each method alone, or both together."""

from collections import defaultdict
from enum import StrEnum
from functools import cached_property

import numpy as np

from features.vision.objects.alignment import Question
from features.vision.objects.holdings import Holdings
from features.vision.objects.keypoints import Keypoints, model_keypoints
from features.vision.objects.miniature import Shading
from features.vision.objects.model import Model, is_detailed
from features.vision.objects.retrieval import FEWEST_KEYPOINTS, Findings, find_by_keypoints
from features.vision.objects.scene import Scene
from features.vision.objects.sighting import Sighting, distinct, outline_of
from features.vision.objects.three_step import confirmed, contradicted, find_by_three_steps
from features.vision.picture import Picture

SMALLEST_MODEL = 12  # pixels a side
SCREENED, GROWTH = 600, 0.25  # pictures that the three steps try: slowly more, once the library has more
REACH = 20  # levels of a channel, in the range query
BEYOND_DOUBT = 0.87  # keypoints this sure stand whatever the colors


class Method(StrEnum):
    BEST = "best"
    THREE_STEP = "three_step"
    KEYPOINTS = "keypoints"


class Sought:
    """An object to find. Each method's view of it is made when that method first asks."""

    def __init__(self, picture: Picture) -> None:
        self.picture, self.outline = picture, outline_of(picture)

    @cached_property
    def keypoints(self) -> Keypoints:
        return model_keypoints(self.picture)

    @cached_property
    def question(self) -> Question:
        return Question(self.keypoints, self.outline, Shading.of(self.picture))

    @cached_property
    def model(self) -> Model:
        return Model(self.picture)

    def suits(self, method: Method) -> bool:
        """Whether it has what the method matches on."""
        if method != Method.THREE_STEP and len(self.keypoints.frames) >= FEWEST_KEYPOINTS:
            return True
        return method != Method.KEYPOINTS and not self.model.is_blank


def find_object(holdings: Holdings, sought: Sought, method: Method) -> dict[int, list[Sighting]]:
    """Each picture's verified occurrences, the surest first."""
    findings = Findings([], [])
    if method != Method.THREE_STEP:
        findings = find_by_keypoints(holdings, sought.question)
    sightings = findings.verified
    by_colors = method == Method.THREE_STEP or (method == Method.BEST and not is_detailed(sought.picture))
    if by_colors and not sought.model.is_blank:
        sightings = _with_three_steps(holdings, sought.model, findings)
    by_picture = defaultdict(list)
    for sighting in sightings:
        by_picture[sighting.picture].append(sighting)
    return {picture: distinct(each, sought.outline) for picture, each in by_picture.items()}


def _with_three_steps(holdings: Holdings, model: Model, findings: Findings) -> list[Sighting]:
    """What the three steps find, and what keypoints found that colors and shape bear out."""

    def scene_of(picture: int) -> Scene:
        return Scene.unpacked(holdings.arrays(picture))

    return [
        *find_by_three_steps(model, screened(holdings, model), scene_of),
        *filter(None, (confirmed(model, scene_of(each.picture), each) for each in findings.doubtful)),
        *(
            each
            for each in findings.verified
            if each.confidence >= BEYOND_DOUBT or not contradicted(model, scene_of(each.picture), each)
        ),
    ]


def screened(holdings: Holdings, model: Model) -> list[int]:
    """The pictures that best have the model's colors. A color counts by its mass, and by how rare it is."""
    score = np.zeros(len(holdings.allowed))
    for color, mass in zip(model.palette, model.locales.mass, strict=False):
        nearness = holdings.nearness(color, REACH)
        score += nearness * mass**0.5 * np.log(1 + 1 / (nearness.mean() + 0.01))
    pictures = np.flatnonzero(holdings.allowed & (score > 0))
    most = int(SCREENED * max(len(pictures) / SCREENED, 1) ** GROWTH)
    return pictures[np.argsort(-score[pictures], kind="stable")[:most]].tolist()
