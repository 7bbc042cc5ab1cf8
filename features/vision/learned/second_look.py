"""Two witnesses to an object: DINOv2 says that a picture is like it, and keypoints say where it lies.

The keypoints' evidence may then be weaker than would verify by itself. This finds views from far to the side,
or in another season, of a thing that fills the picture.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from features.vision.objects.alignment import Candidates
from features.vision.objects.finding import Sought
from features.vision.objects.holdings import Holdings
from features.vision.objects.retrieval import FEWEST_KEYPOINTS, question_from
from features.vision.objects.sighting import Sighting, plausible, project
from features.vision.objects.verification import evidence

# A verified picture leads to others if it is this sure, and so like the example that the object must fill it.
SURE, FILLED = 0.55, 0.45
LEADS = 8
LOOKED_UP = 700
# A picture is verified if its likeness, plus STRENGTH_WORTH times the keypoints' strength (at most 1), reaches BAR.
STRENGTH_WORTH, BAR = 0.4, 0.96
LEAST_LIKENESS = BAR - STRENGTH_WORTH


def nearest_leads(suspects: Sequence[np.ndarray], leads: Mapping[int, np.ndarray]) -> list[int]:
    """The leads whose views are nearest to those of the suspects, of which the first count most."""
    votes: Counter[int] = Counter()
    for rank, suspect in enumerate(suspects):
        for picture in sorted(leads, key=lambda each: -leads[each] @ suspect)[:2]:
            votes[picture] += 1000 // (rank + 3)
    return [picture for picture, _ in votes.most_common(LEADS)]


def verify(
    holdings: Holdings, sought: Sought, leads: Sequence[Sighting], likeness: Mapping[int, float]
) -> list[Sighting]:
    """At most one sighting in each picture that `holdings` allows, all of which have a `likeness`."""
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
        for found in Candidates(holdings, question, LOOKED_UP).alignments(len(likeness)):
            # Of an object that is in several pictures already, loose matches are other views, not look-alikes.
            strength = evidence(found.pairs) / question.enough if len(leads) > 1 else found.strength
            homography = found.homography @ to_lead
            if strength > best.get(found.picture, (0,))[0] and plausible(homography, sought.outline):
                best[found.picture] = strength, homography
    sightings = []
    for picture, (strength, homography) in best.items():
        margin = likeness[picture] + STRENGTH_WORTH * min(strength, 1) - BAR
        if margin >= 0:
            sightings.append(Sighting(picture, homography, 0.5 + margin / 2))
    return sightings
