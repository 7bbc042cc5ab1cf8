"""What is made of the networks' answers. None of this needs the networks."""

import numpy as np
import pytest

from features.vision.learned import likeness, meaning, second_look
from features.vision.learned.inputs import PATCH, for_dino
from features.vision.learned.parts import MAP_SIDE, PARTS, parts_of, region_of_part, region_vector
from features.vision.learned.phrases import landmarks, phrases, reference_phrases
from features.vision.learned.vectors import cosines, to_codes, unit
from features.vision.picture import Picture


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_cosines_of_codes_are_those_of_the_vectors(rng):
    vectors, queries = rng.normal(size=(5, 6, 384)), rng.normal(size=(2, 384))
    exact = np.einsum("pkd,qd->qpk", unit(vectors), unit(queries))
    assert cosines(to_codes(vectors), queries) == pytest.approx(exact, abs=0.002)


def test_the_reference_vectors_are_as_many_as_their_phrases():
    assert len(reference_phrases()) == len(phrases())


@pytest.mark.parametrize(
    ("shape", "grid"),
    [((1, 1), (16, 16)), ((300, 400), (14, 18)), ((1024, 1), (21, 12)), ((1, 1024), (12, 21))],
)
def test_any_picture_gets_the_nearest_grid(shape, grid):
    assert for_dino(Picture(np.zeros((*shape, 3), np.uint8))).shape == (grid[0] * PATCH, grid[1] * PATCH, 3)


def test_a_small_thing_is_a_part_and_a_click_finds_it(rng):
    ground, thing = rng.normal(size=(2, 384))
    patches = ground + 0.3 * rng.normal(size=(16, 16, 384))
    patches[2:5, 10:13] += thing - ground
    vectors, part_map = parts_of(patches)
    labels = np.zeros((64, 64), int)
    labels[8:20, 40:52] = 1

    # The region is the whole picture, so only the click tells the thing from the ground.
    asked = region_vector(patches, labels >= 0, (0.72, 0.2))
    part = cosines(to_codes(vectors), asked[None]).argmax()
    assert np.array_equal(part_map == part, labels[::4, ::4] == 1)
    assert region_of_part(part_map, part, labels) == 1


def test_identical_patches_still_give_the_stored_shapes():
    vectors, part_map = parts_of(np.ones((14, 18, 384), np.float32))
    assert (to_codes(vectors).shape, part_map.shape) == ((PARTS, 384), (MAP_SIDE, MAP_SIDE))


def test_a_neighborhood_ranks_its_own_kind_better_than_the_example_does(rng):
    kinds = np.arange(240) % 4
    vectors = unit(rng.normal(size=(4, 64))[kinds] + 1.4 * rng.normal(size=(240, 64)))

    def right(query, kind):
        return np.mean(kinds[np.argsort(-vectors @ query)[:60]] == kind)

    gains = [
        right(likeness.neighborhood(vectors[[n]], np.delete(vectors, n, 0))[0], kinds[n])
        - right(vectors[n], kinds[n])
        for n in range(20)
    ]
    assert np.mean(gains) > 0.05


def test_another_view_is_suspected_but_not_another_of_the_same_kind(rng):
    """All portraits are alike, and three are of the example's sitter."""
    portrait, sitter, *others = unit(rng.normal(size=(second_look.RIVALS, 384)))
    views = unit(1.5 * portrait + sitter + 0.4 * unit(rng.normal(size=(4, 384))))
    rivals = dict(enumerate([*views[1:], *unit(1.5 * portrait + np.array(others))]))
    assert min(each @ views[0] for each in rivals.values()) > second_look.BAR - second_look.STRENGTH_WORTH
    assert list(second_look.suspects(views[0], rivals)) == [0, 1, 2]
    assert list(second_look.suspects(views[0], {0: views[1]})) == [0]
    assert second_look.suspects(views[0], {}) == {}


def test_a_picture_that_fits_every_phrase_scores_lower():
    rare, hub = meaning.scores(np.array([0.12, 0.12]), np.array([0.13, 0.18]))
    assert rare > hub


def cut_off(fits, size, text=None):
    """Where the other pictures do not fit at all. The text is a rare word, unless it is given."""
    text = landmarks().word - landmarks().nonsense if text is None else text
    return meaning.cut_off(text, np.asarray(fits, np.float32), np.zeros(9), size)


@pytest.mark.parametrize(
    ("size", "best", "cut"),
    [
        (900, 0.085, np.inf),
        (5, 0.085, 0.05),
        (900, 0.1, 0.055),
        (1_000_000, 0.1, np.inf),
        (1_000_000, 0.11, 0.065),
        (1, 0.2, 0.08),
    ],
)
def test_one_picture_must_fit_better_in_a_larger_library(size, best, cut):
    assert cut_off([best], size) == pytest.approx(cut)


def test_nonsense_needs_a_better_picture_than_words_do():
    assert cut_off([0.1], 900, landmarks().nonsense) == np.inf
    assert cut_off([0.12], 900, landmarks().nonsense) == pytest.approx(0.075)


def test_words_that_fit_the_whole_library_fairly_find_the_pictures_that_stand_out():
    """As a painter's name does among paintings."""
    fits = np.r_[0.16, np.full(99, 0.08)]
    assert meaning.cut_off(landmarks().word, fits, np.empty(0), 100) == pytest.approx(0.115)


def test_an_empty_library_has_no_match():
    assert meaning.cut_off(landmarks().word, np.empty(0), np.empty(0), 0) == np.inf


@pytest.mark.parametrize("size", [100, 1000, 1_000_000])
def test_a_general_word_is_found_by_fitting_a_share_of_any_library_fairly(size):
    fair = np.full(size // 10, 0.06)
    assert cut_off(fair, size, landmarks().word) == pytest.approx(0.05)
    assert cut_off(fair, size) == cut_off(fair, size, landmarks().nonsense) == np.inf
    assert cut_off(fair[: size // 200], size, landmarks().word) == np.inf


def test_a_sample_stands_for_the_pictures_that_were_not_measured():
    fits, word = np.r_[np.full(10, 0.06), np.zeros(90)], landmarks().word
    assert meaning.cut_off(word, fits[:10], fits, 1_000_000) == pytest.approx(0.05)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("A photo of  a cat", "a cat"),
        ("pictures of ships", "ships"),
        ("a painting of a cat", None),
        ("photo of", None),
    ],
)
def test_an_opening_that_fits_every_picture_is_dropped(text, subject):
    assert meaning.subject_of(text) == (subject or text)
