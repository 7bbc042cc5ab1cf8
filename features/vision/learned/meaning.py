"""How well words fit a picture, by the cosine between their SigLIP vectors."""

import re

import numpy as np

from features.vision.learned.phrases import reference_phrases
from features.vision.learned.vectors import cosines

SHARPNESS = 112.7  # SigLIP's own scale, from cosines to log-odds
USUAL_HUBNESS = 0.15
HUB_SHARE = 0.5
# Words are taken to be in the library if they fit some picture better than chance would in a library of that size.
SIZES, FOUND = (5, 500), (0.075, 0.106)
# A general word, such as "man", fits no picture well but many fairly.
FAIR, MANY, MANY_SHARE, FOUND_IN_MANY = 0.08, 12, 0.02, 0.099
# Pictures within MARGIN of the best then count too, since one word fits no picture as well as a sentence does.
MARGIN = 0.045
ENOUGH, LEAST = 0.1, 0.075
SUGGESTED = 0.095  # the least fit of a keyword that a librarian is asked about
SCORE_STEP = 0.02


def subject_of(text: str) -> str:
    """Without an opening such as "a photo of", which fits every picture and would lift them all over the cut-off."""
    return re.sub(r"(?i)^(an? |the )?(photo(graph)?|picture|image)s? of (?=\w)", "", " ".join(text.split()))


def hubness(meanings: np.ndarray) -> np.ndarray:
    """For each picture, how well it fits the reference phrases that fit it best (Bogolin and others, 2022).

    A picture that fits much of what people say would otherwise come up for too many searches.
    """
    fits = SHARPNESS * cosines(reference_phrases(), meanings).astype(np.float64)
    return np.log(np.exp(fits).sum(axis=1)) / SHARPNESS


def cut_off(fits: np.ndarray) -> float:
    """The least cosine of a match, given those of all the library's pictures."""
    best, found = fits.max(initial=0), float(np.interp(np.log(max(len(fits), 1)), np.log(SIZES), FOUND))
    if np.count_nonzero(fits >= FAIR) >= max(MANY, MANY_SHARE * len(fits)):
        found = min(found, FOUND_IN_MANY)
    return float(np.clip(best - MARGIN, LEAST, ENOUGH) if best >= found else found)


def scores(fits: np.ndarray, hubs: np.ndarray) -> np.ndarray:
    """From cosines to scores between 0 and 1. The LEAST cosine scores about a half."""
    fair = fits.astype(np.float64) - HUB_SHARE * (hubs - USUAL_HUBNESS)
    return 1 / (1 + np.exp((LEAST - fair) / SCORE_STEP))
