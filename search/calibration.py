"""From a feature's raw distances to scores that can be compared with another feature's."""

import numpy as np

# The typical distance counts as this many pictures, so that a library of two is judged sensibly.
PRIOR_PICTURES = 4
PRIOR_SPREAD = 0.25
# A picture this many standard deviations nearer than the average scores about a half.
HALFWAY = 1.5


def calibrate(distances: np.ndarray, population: np.ndarray, typical: float) -> np.ndarray:
    """Scores that fall from 1, at distance 0, to about 0.2 for the library's average picture, and on to 0.

    `population` holds the distances from the same query to the library, or to a sample of it.
    `typical` is the distance to expect between unrelated pictures.
    """
    count = len(population) + PRIOR_PICTURES
    mean = (population.sum(dtype=np.float64) + PRIOR_PICTURES * typical) / count
    prior_squares = PRIOR_PICTURES * ((typical - mean) ** 2 + (PRIOR_SPREAD * typical) ** 2)
    spread = np.sqrt((np.square(population - mean).sum() + prior_squares) / count)

    def odds_against(distance: np.ndarray | float) -> np.ndarray:
        return 1 + np.exp(np.minimum((distance - mean) / spread + HALFWAY, 700))

    return np.minimum(odds_against(0.0) / odds_against(distances.astype(np.float64)), 1.0)
