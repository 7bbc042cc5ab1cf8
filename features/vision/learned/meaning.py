"""How well words fit a picture, by the cosine between their SigLIP vectors."""

import numpy as np

from features.vision.learned.phrases import reference_phrases
from features.vision.learned.vectors import cosines

SHARPNESS = 112.7  # SigLIP's own scale, from cosines to log-odds
USUAL_HUBNESS = 0.15
HUB_SHARE = 0.5
# Words are taken to be in the library if they fit some picture by FOUND. Pictures that are within MARGIN of the
# best then count too, since a single word fits no picture as well as a sentence does.
FOUND = 0.104
MARGIN = 0.04
LEAST = 0.08
SUGGESTED = 0.1
SCORE_STEP = 0.02


def hubness(meanings: np.ndarray) -> np.ndarray:
    """For each picture, how well it fits the reference phrases that fit it best (Bogolin and others, 2022).

    A picture that fits much of what people say would otherwise come up for too many searches.
    """
    fits = SHARPNESS * cosines(reference_phrases(), meanings).astype(np.float64)
    return np.log(np.exp(fits).sum(axis=1)) / SHARPNESS


def cut_off(best: float) -> float:
    """The least cosine of a match, given that of the best picture in the library."""
    return min(max(best - MARGIN, LEAST), FOUND) if best >= FOUND else FOUND


def scores(fits: np.ndarray, hubs: np.ndarray) -> np.ndarray:
    """From cosines to scores between 0 and 1. One that is just FOUND scores about 0.75."""
    fair = fits.astype(np.float64) - HUB_SHARE * (hubs - USUAL_HUBNESS)
    return 1 / (1 + np.exp((LEAST - fair) / SCORE_STEP))
