"""Search by keypoints: look up, verify, and ask again from the verified pictures (query expansion)."""

from dataclasses import dataclass

import numpy as np

from features.vision.objects.alignment import Candidates
from features.vision.objects.inverted_file import InvertedFile
from features.vision.objects.keypoints import Keypoints, unpack_frames
from features.vision.objects.sighting import Sighting, inside, plausible, project
from features.vision.objects.vocabulary import restore

FEWEST_KEYPOINTS = 8
LEAST_EVIDENCE, CHANCE_EVIDENCE = 1.0, 1.2
LOOKED_UP, PATIENCE = 900, 20
EXPANSIONS = 8
EXPANSION_LOOKED_UP, EXPANSION_PATIENCE = 500, 8
SURE = 1.6  # times the evidence that verifies: only such a picture may ask again
SECOND_HAND = 0.8  # what is found through another picture ranks a little lower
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


def needed_evidence(asking: Keypoints) -> float:
    """What unrelated pictures almost never reach. Chance grows with the number of keypoints that ask."""
    return LEAST_EVIDENCE + CHANCE_EVIDENCE * (len(asking.frames) / 1000) ** 0.5


def find_by_keypoints(index: InvertedFile, model: Keypoints, outline: np.ndarray) -> Findings:
    findings, leads = Findings([], []), {}
    if len(model.frames) < FEWEST_KEYPOINTS or not index.shelves:
        return findings
    candidates, enough = Candidates(index, model, outline, LOOKED_UP), needed_evidence(model)
    for first in candidates.alignments(enough, PATIENCE, set()):
        strength = first.evidence / enough
        if strength < 1:
            findings.doubtful.append(Sighting(first.picture, first.homography, strength / 2))
            continue
        leads[first.picture] = _Lead(first.homography, strength, strength)
        for each in (first, *candidates.further(first, enough)):
            findings.verified.append(_sighting(each.picture, each.homography, each.evidence / enough))
    findings.verified.extend(_expanded(index, leads, outline))
    return findings


def _expanded(index: InvertedFile, leads: dict[int, _Lead], outline: np.ndarray) -> list[Sighting]:
    """Ask with the object's keypoints in other pictures, and carry the outline on through their homographies.

    Of the pictures that are sure, the least alike ask first, since they show the object in a new way.
    """
    sightings, waiting = [], {picture for picture, lead in leads.items() if lead.strength >= SURE}
    for _ in range(EXPANSIONS):
        if not waiting:
            break
        source = min(waiting, key=lambda picture: (leads[picture].link, picture))
        waiting.remove(source)
        lead = leads[source]
        packed, signatures = index.keypoints(source)
        frames, there = unpack_frames(packed), project(lead.homography, outline)
        chosen = inside(there, frames, CLEARANCE)
        if chosen.sum() < FEWEST_KEYPOINTS:
            continue
        asking = Keypoints.telling(frames[chosen], restore(signatures[chosen]))
        candidates, enough = Candidates(index, asking, there, EXPANSION_LOOKED_UP), needed_evidence(asking)
        for found in candidates.alignments(enough, EXPANSION_PATIENCE, set(leads)):
            link, homography = found.evidence / enough, found.homography @ lead.homography
            if link >= 1 and plausible(homography, outline):
                leads[found.picture] = _Lead(homography, min(link, lead.strength), link)
                sightings.append(
                    _sighting(found.picture, homography, min(link, lead.strength) ** SECOND_HAND)
                )
                if link >= SURE:
                    waiting.add(found.picture)
    return sightings


def _sighting(picture: int, homography: np.ndarray, strength: float) -> Sighting:
    return Sighting(picture, homography, 1 - 0.5 / strength)
