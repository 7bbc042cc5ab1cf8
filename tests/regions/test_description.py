"""Invariance: a turned or scaled thing stays far nearer to itself than to anything else."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from features.vision.picture import Picture
from features.vision.regions.color import color_histograms
from features.vision.regions.description import as_photographed, describe_regions
from features.vision.regions.distance import COLOR, SHAPE, SIZE, TEXTURE, group
from features.vision.regions.segmentation import segment
from features.vision.regions.shape import describe_shape
from tests.library import sample
from tests.regions.drawings import BLUE, GREEN, GREY, RED, YELLOW, figure, painted, pattern, regions_of

FIGURES = ["disc", "square", "triangle", "star", "bar"]
PATTERNS = ["stripes", "dots", "grain"]
COLORS = [RED, GREEN, BLUE, YELLOW, (200, 100, 30)]
angles, radii = st.floats(0, 360), st.floats(0.2, 0.45)


@cache
def vector(name="disc", color=RED, relief=None, angle=0.0, radius=0.35):
    mask = figure(name, radius=radius, angle=angle)
    rgb = painted(GREY, (mask, pattern(relief, color, angle) if relief else color))
    return describe_regions(Picture(rgb), mask.astype(np.int32)).vectors[1].astype(float)


def assert_nearest(number, changed, original, others, margin):
    def apart(other):
        return np.linalg.norm((changed - other)[group(number)])

    assert margin * apart(original) < min(apart(other) for other in others if other is not original)


@given(st.sampled_from(FIGURES), angles, radii)
def test_shape_survives_rotation_and_scale(name, angle, radius):
    changed = vector(name, angle=angle, radius=radius)
    assert_nearest(SHAPE, changed, vector(name), [vector(each) for each in FIGURES], 1.5)


@settings(max_examples=30)
@given(st.sampled_from(PATTERNS), angles)
def test_texture_survives_rotation(relief, angle):
    others = [vector(relief=each) for each in (*PATTERNS, None)]
    assert_nearest(TEXTURE, vector(relief=relief, angle=angle), vector(relief=relief), others, 1.2)


@settings(max_examples=30)
@given(st.sampled_from(COLORS), angles, radii)
def test_color_survives_rotation_and_scale(color, angle, radius):
    changed = vector("square", color, "dots", angle, radius)
    assert_nearest(
        COLOR,
        changed,
        vector("square", color, "dots"),
        [vector("square", each, "dots") for each in COLORS],
        4,
    )


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_photograph_turned_by_right_angles_keeps_its_regions_features(turns):
    rgb = sample("astronaut.png", 224)
    labels = segment(Picture(rgb))
    upright = describe_regions(Picture(rgb), labels).vectors.astype(float)
    turned = describe_regions(Picture(np.rot90(rgb, turns).copy()), np.rot90(labels, turns).copy()).vectors
    for number in (COLOR, TEXTURE, SHAPE, SIZE):
        apart = np.linalg.norm(turned[:, None, group(number)] - upright[:, group(number)], axis=2)
        assert apart.diagonal().mean() < apart.mean() / 4


def test_shape_measures():
    disc, bar = describe_shape(figure("disc")), describe_shape(np.pad(np.ones((30, 120), bool), 15))
    assert (disc.circularity, disc.axis_ratio) == pytest.approx((1, 1), abs=0.03)
    assert bar.axis_ratio == pytest.approx(0.25)
    assert bar.circularity == pytest.approx(4 * np.pi * 3600 / 300**2, abs=0.04)
    assert bar.projections.sum(axis=1) == pytest.approx([1, 1])
    assert len(bar.orientations) == 24
    assert bar.orientations[[0, 12]] == pytest.approx([0.8, 0.2], abs=0.07)


def test_the_histogram_has_four_bins_an_axis_and_shares_a_pixel_among_them():
    black_and_grey = np.array([[[0, 50]], [[0, 0]], [[0, 0]]], np.float32)
    counts = color_histograms(np.array([[0, 1]], np.int32), black_and_grey, np.ones((1, 2), np.float32))
    expected = np.zeros((2, 4, 4, 4))
    expected[0, 0, 1:3, 1:3], expected[1, 1:3, 1:3, 1:3] = 1 / 4, 1 / 8
    assert counts == pytest.approx(expected.reshape(2, 64))


def test_paint_comes_nearer_to_a_shaded_thing_of_its_color():
    ramp = (np.linspace(0.5, 1.2, 320)[:, None] * RED).astype(np.uint8)
    flat, shaded = regions_of(painted(RED)), regions_of(painted(ramp))
    eased = as_photographed(flat, np.ones(1, bool))
    apart = [np.linalg.norm(each.vectors[0] - shaded.vectors[0].astype(float)) for each in (eased, flat)]
    assert apart[0] < apart[1]
