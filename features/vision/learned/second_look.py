"""Two witnesses to an object: DINOv2 says that a picture is like it, and keypoints say where it lies.

The keypoints' evidence may then be weaker than would verify by itself. This finds views from far to the side,
or in another season, of a thing that fills the picture.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from features.vision.learned.vectors import unit
from features.vision.objects.alignment import Candidates
from features.vision.objects.finding import Sought
from features.vision.objects.holdings import Holdings
from features.vision.objects.retrieval import FEWEST_KEYPOINTS, question_from, strength_alone
from features.vision.objects.sighting import Sighting, plausible, project
from features.vision.objects.verification import evidence

# A verified picture leads to others if it is this sure, and so like the example that the object must fill it.
SURE, FILLED = 0.55, 0.45
LEADS = 8
LOOKED_UP = 700
# A picture is verified if its likeness, plus STRENGTH_WORTH times the keypoints' strength (at most 1), reaches BAR.
STRENGTH_WORTH, BAR = 0.4, 0.96
# Any portrait is like any other, so the same is asked of its likeness in what sets the object apart from its RIVALS.
RIVALS = 60
DISTINCT_STRENGTH_WORTH, DISTINCT_BAR = 0.18, 0.5


@dataclass(frozen=True)
class Suspect:
    """A picture's cosine with the object, and that cosine once the mean of the rivals is taken from both."""

    likeness: float
    distinction: float

    def margin(self, strength: float) -> float:
        """From 0 up, the picture is verified."""
        strength = min(strength, 1)
        return min(
            self.likeness + STRENGTH_WORTH * strength - BAR,
            self.distinction + DISTINCT_STRENGTH_WORTH * strength - DISTINCT_BAR,
        )


def suspects(look: np.ndarray, rivals: Mapping[int, np.ndarray]) -> dict[int, Suspect]:
    """Those of the unverified pictures nearest to the mean `look` of an object's views that keypoints could verify."""
    # Fewer rivals are taken to be made up by unrelated pictures, or two views would cancel each other out.
    usual = sum(rivals.values()) / RIVALS
    judged = {
        picture: Suspect(float(each @ unit(look)), float(unit(each - usual) @ unit(look - usual)))
        for picture, each in rivals.items()
    }
    return {picture: each for picture, each in judged.items() if each.margin(1) >= 0}


def nearest_leads(looks: Sequence[np.ndarray], leads: Mapping[int, np.ndarray]) -> list[int]:
    """The leads whose views are nearest to the suspects' looks, of which the first count most."""
    votes: Counter[int] = Counter()
    for rank, look in enumerate(looks):
        for picture in sorted(leads, key=lambda each: -leads[each] @ look)[:2]:
            votes[picture] += 1000 // (rank + 3)
    return [picture for picture, _ in votes.most_common(LEADS)]


def verify(
    holdings: Holdings, sought: Sought, leads: Sequence[Sighting], suspected: Mapping[int, Suspect]
) -> list[Sighting]:
    """At most one sighting in each picture that `holdings` allows, all of which are `suspected`."""
    questions = [(sought.question, np.eye(3))] + [
        (
            question_from(holdings.arrays(lead.picture), project(lead.homography, sought.outline)),
            lead.homography,
        )
        for lead in leads
    ]
    best: dict[int, tuple[float, np.ndarray]] = {}
    for question, to_lead in questions:
        if question is None or len(question.keypoints.frames) < FEWEST_KEYPOINTS:
            continue
        for found in Candidates(holdings, question, LOOKED_UP).alignments(len(suspected)):
            # Of an object that is in several pictures already, loose matches are other views, not look-alikes.
            strength = evidence(found.pairs) / question.enough if len(leads) > 1 else strength_alone(found)
            homography = found.homography @ to_lead
            if strength > best.get(found.picture, (0,))[0] and plausible(homography, sought.outline):
                best[found.picture] = strength, homography
    sightings = []
    for picture, (strength, homography) in best.items():
        if (margin := suspected[picture].margin(strength)) >= 0:
            sightings.append(Sighting(picture, homography, 0.5 + margin / 2))
    return sightings
