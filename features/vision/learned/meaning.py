"""How well words fit a picture, by their SigLIP vectors, and whether a library has what they name."""

import re

import numpy as np
from numpy.typing import ArrayLike

from features.vision.learned.phrases import landmarks, reference_phrases
from features.vision.learned.vectors import cosines, unit

SHARPNESS = 112.7  # SigLIP's own scale, from cosines to log-odds
GENERIC_SHARE = 0.5
USUAL_HUBNESS, HUB_SHARE = 0.15, 0.5
SCORE_STEP = 0.02

# Words are in a library if one picture fits them better than chance would among so many,
SIZES, SURE = (1000, 1_000_000), (0.09, 0.105)
# or if many fit fairly. The nearer they are to the mean word, the more general, and the less well they fit.
GENERALITY, FAIR = (0.83, 0.93), (0.06, 0.024)
FEWEST = 5  # pictures that fit nothing are added, since a mean of one or two says little
# Numbers, surnames and random letters fit anything fairly. They are nearer to nonsense than words are.
SENSE, SENSELESS_PENALTY = 0.005, 0.015
# The matches lie within MARGIN of the best picture. ENOUGH is enough, if it is also that far above the usual fit.
MARGIN, LEAST, ENOUGH = 0.045, 0.05, 0.08
SUGGESTED = 0.08  # the least fit of a keyword that a librarian is asked about


def subject_of(text: str) -> str:
    """Without an opening such as "a photo of", which fits every picture and would lift them all over the cut-off."""
    return re.sub(r"(?i)^(an? |the )?(photo(graph)?|picture|image)s? of (?=\w)", "", " ".join(text.split()))


def directions(texts: np.ndarray) -> np.ndarray:
    """From (m, length) text vectors to those whose product with a picture's unit vector is its fit.

    That is the cosine, less part of what any word would have with the picture.
    """
    texts, word = unit(texts), landmarks().word
    return texts - GENERIC_SHARE * np.outer(texts @ word, word)


def fits(meanings: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Of pictures' codes to one of the `directions`."""
    return cosines(meanings, direction[None])[0] * np.linalg.norm(direction)


def hubness(meanings: np.ndarray) -> np.ndarray:
    """For each picture, how well it fits the reference phrases that fit it best (Bogolin and others, 2022).

    A picture that fits much of what people say would otherwise come up for too many searches.
    """
    return np.log(_odds(cosines(reference_phrases(), meanings)).sum(axis=1)) / SHARPNESS


def cut_off(text: np.ndarray, measured: np.ndarray, sampled: np.ndarray, size: int) -> float:
    """The least fit of a match to a text's vector, in a library of `size` pictures. It is infinite if none matches.

    The `measured` fits include the best ones. The `sampled` fits stand for those of all the other pictures.
    """
    best, others = measured.max(initial=0), size - len(measured)
    odds = _odds(measured).sum() + others * _odds(sampled).sum() / max(len(sampled), 1)
    sure = np.interp(np.log1p(size), np.log(SIZES), SURE)
    if makes_sense(text):
        fair = np.interp(unit(text) @ landmarks().word, GENERALITY, FAIR)
        is_found = best >= sure or odds / (size + FEWEST) >= _odds(fair)
    else:
        is_found = best >= sure + SENSELESS_PENALTY
    if not is_found:
        return np.inf
    usual = np.median(sampled if len(sampled) else measured)
    return float(np.clip(best - MARGIN, LEAST, max(ENOUGH, usual + MARGIN)))


def makes_sense(texts: np.ndarray) -> np.ndarray:
    return unit(texts) @ (landmarks().word - landmarks().nonsense) >= SENSE


def scores(fits: np.ndarray, hubs: np.ndarray) -> np.ndarray:
    """From fits to scores between 0 and 1. The LEAST fit scores about a half."""
    fair = fits.astype(np.float64) - HUB_SHARE * (hubs - USUAL_HUBNESS)
    return 1 / (1 + np.exp((LEAST - fair) / SCORE_STEP))


def _odds(fits: ArrayLike) -> np.ndarray:
    return np.exp(SHARPNESS * np.asarray(fits, np.float64))
