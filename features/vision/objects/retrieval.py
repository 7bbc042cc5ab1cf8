"""Search by keypoints: look up, verify, and ask again from the verified pictures (query expansion)."""

import math
from dataclasses import dataclass

import numpy as np

from features.vision.objects.alignment import FEW_MATCHES, Alignment, Candidates, Question
from features.vision.objects.holdings import Holdings
from features.vision.objects.keypoints import Keypoints, unpack_frames
from features.vision.objects.miniature import Shading, extent_of
from features.vision.objects.sighting import Sighting, inside, plausible, project
from features.vision.objects.vocabulary import restore

FEWEST_KEYPOINTS = 8
LOOKED_UP, PATIENCE = 900, 20
EXPANSIONS = 10
EXPANSION_LOOKED_UP, EXPANSION_PATIENCE = 400, 8
SURE = 1.25  # the strength from which a picture may ask again
# Any two faces, or pages of print, may reach SURE. They count as sure only once another view has reached ANCHOR.
ANCHOR = 2.2
# Until then, a weaker match counts less if its shading agrees less than this.
BACKED, UNBACKED_SHARE = 0.45, 0.5
SAME_VIEW = 0.7  # the agreement of the shading from which a picture holds the example's own pixels
TELLING = 3.0  # a link this strong is sound, and yet to a different view
FEWEST_EXPANDING = 100  # keypoints: fewer would find look-alikes, not new views
FIRST_BAR, BAR_POWER, LOWEST_BAR = 1.4, 0.3, 0.5  # of strength
SECOND_HAND = 0.95  # what is found through another picture ranks a little lower
CLEARANCE = 2.0  # sigmas between an asking keypoint and the outline, so that it describes the object


@dataclass(frozen=True)
class Findings:
    """`doubtful` sightings have too little evidence to stand alone. Another method may confirm them."""

    verified: list[Sighting]
    doubtful: list[Sighting]


@dataclass(frozen=True)
class _Lead:
    """A verified picture. `strength` is that of the weakest link back to the model; `link`, of the last one."""

    homography: np.ndarray
    strength: float
    link: float
    matches: int
    agreement: float | None
    is_anchor: bool = False


def find_by_keypoints(holdings: Holdings, model: Question) -> Findings:
    findings = Findings([], [])
    if len(model.keypoints.frames) < FEWEST_KEYPOINTS:
        return findings
    candidates = Candidates(holdings, model, LOOKED_UP)
    leads: dict[int, _Lead] = {}
    further: list[Alignment] = []
    for first in candidates.alignments(PATIENCE):
        is_anchor = first.strength >= ANCHOR and (first.agreement or 0) < SAME_VIEW
        leads[first.picture] = _Lead(
            first.homography, first.strength, first.strength, len(first.pairs), first.agreement, is_anchor
        )
        further += candidates.further(first) if first.strength >= 1 else ()
    _expand(holdings, leads, model.outline)
    # The more often an object is surely in the library, the likelier it is that a weak match shows it too.
    bar = max(FIRST_BAR * (1 + len(_sure(leads))) ** -BAR_POWER, LOWEST_BAR)
    found: list[tuple[int, _Lead | Alignment]] = [*leads.items(), *((each.picture, each) for each in further)]
    is_anchored = _is_anchored(leads)
    for picture, each in found:
        strength = each.strength if is_anchored else strength_alone(each)
        if strength >= bar:
            findings.verified.append(Sighting(picture, each.homography, 1 - 0.5 * bar / strength))
        else:
            findings.doubtful.append(Sighting(picture, each.homography, 0.5 * strength / bar))
    return findings


def strength_alone(match: _Lead | Alignment) -> float:
    """Of a match to an object that no other view has shown to be in the library."""
    is_backed = match.strength >= ANCHOR or match.agreement is None or match.agreement >= BACKED
    return match.strength * (1 if is_backed else UNBACKED_SHARE)


def _is_anchored(leads: dict[int, _Lead]) -> bool:
    return any(lead.is_anchor for lead in leads.values())


def _sure(leads: dict[int, _Lead]) -> set[int]:
    least = SURE if _is_anchored(leads) else ANCHOR
    return {
        picture for picture, lead in leads.items() if lead.strength >= least and lead.matches >= FEW_MATCHES
    }


def _expand(holdings: Holdings, leads: dict[int, _Lead], outline: np.ndarray) -> None:
    """Ask with the object's keypoints in other pictures, and carry the outline on through their homographies.

    Of the pictures that are sure, those that show the object in a new way ask first.
    """
    tried: set[int] = set()
    asked = 0
    while asked < EXPANSIONS and (waiting := _sure(leads) - tried):
        source = min(waiting, key=lambda picture: (abs(math.log(leads[picture].link / TELLING)), picture))
        tried.add(source)
        lead = leads[source]
        question = question_from(holdings.arrays(source), project(lead.homography, outline))
        if question is None:
            continue
        asked += 1
        candidates = Candidates(holdings, question, EXPANSION_LOOKED_UP)
        for found in candidates.alignments(EXPANSION_PATIENCE, skip=_sure(leads)):
            strength = min(found.strength, lead.strength) * SECOND_HAND
            homography, known = found.homography @ lead.homography, leads.get(found.picture)
            if strength > (known.strength if known else LOWEST_BAR) and plausible(homography, outline):
                leads[found.picture] = _Lead(
                    homography, strength, found.strength, len(found.pairs), found.agreement
                )


def question_from(stored: dict[str, np.ndarray], outline: np.ndarray) -> Question | None:
    frames = unpack_frames(stored["frames"])
    chosen = inside(outline, frames, CLEARANCE)
    if chosen.sum() < FEWEST_EXPANDING:
        return None
    shading = Shading.inside(outline, stored["miniature"][0], extent_of(*stored["original"][0]))
    return Question(
        Keypoints.telling(frames[chosen], restore(stored["signatures"][chosen])), outline, shading
    )
