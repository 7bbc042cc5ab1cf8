import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.vision.picture import Picture
from tests.library import sample

sides = st.integers(1, 1024)


@given(sides, sides, sides, sides)
def test_resizing_gives_exactly_the_size_asked_for(width, height, new_width, new_height):
    picture = Picture(np.full((height, width, 3), 77, np.uint8), np.ones((height, width), bool))
    resized = picture.resized(new_width, new_height)
    assert resized.rgb.shape == (new_height, new_width, 3)
    assert (resized.rgb == 77).all()
    assert resized.mask.all()
    assert resized.zoom == pytest.approx(max(width, height) / max(new_width, new_height))


@pytest.mark.parametrize(("size", "error"), [((1024, 768), 3), ((257, 255), 0), ((1023, 683), 6)])
def test_halving_first_agrees_with_one_reduction(size, error):
    """Odd sides lose their last row or column, which shifts the far corner by a fraction of a pixel."""
    rgb = cv2.resize(sample("astronaut.png"), size)
    direct = cv2.resize(rgb, (100, 70), interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(Picture(rgb).resized(100, 70).rgb, direct).mean() <= error


def test_a_size_is_the_same_whatever_was_asked_for_before():
    rgb = sample("coffee.png", 600)
    used = Picture(rgb)
    used.within(200)
    assert np.array_equal(used.within(64).rgb, Picture(rgb).within(64).rgb)
    assert used.within(64) is used.within(64)


def test_a_wholly_transparent_picture_is_described_by_its_ground():
    assert Picture(np.zeros((2, 3, 3), np.uint8), np.zeros((2, 3), bool)).visible.all()
