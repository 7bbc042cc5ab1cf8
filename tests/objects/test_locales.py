import cmath
import math

import cv2
import numpy as np
import pytest

from features.extractors.objects import describe
from features.vision.objects.edges import edge_map
from features.vision.objects.locales import find_locales
from features.vision.objects.scene import Scene
from features.vision.objects.texture import texture_histogram
from features.vision.objects.tiles import transitional_pixels
from features.vision.picture import Picture
from search.indexes.objects import KEYPOINTS, LOCALES
from search.indexes.segment import Segment
from tests.objects.scenes import photograph

RED, BLUE = (200, 30, 30), (30, 30, 200)


def colored(locales, color):
    return np.flatnonzero((locales.colors == color).all(axis=1))


def test_a_pixel_on_a_slope_is_transitional_and_one_beside_a_step_is_not():
    grey = np.tile(np.uint8([0, 0, 100, 200, 200, 0, 0, 5, 10]), (3, 1))
    assert transitional_pixels(grey)[1].tolist() == [0, 0, 1, 0, 0, 0, 0, 0, 0]


def test_mass_centroid_and_eccentricity_are_those_of_the_pixels():
    rgb = np.full((128, 128, 3), 255, np.uint8)
    rgb[24:72, 40:104] = RED
    locales = find_locales(Picture(rgb))
    [red] = colored(locales, RED)
    assert locales.mass[red] == 48 * 64
    assert locales.centroids[red] == pytest.approx((72, 48))
    assert locales.eccentricity[red] == pytest.approx((48**2 - 1 + 64**2 - 1) / 12)
    assert locales.envelope(red).sum() == 4 * 5


def test_locales_overlap_need_not_be_connected_and_part_when_far_apart():
    rgb = np.full((480, 640, 3), 255, np.uint8)
    rgb[:96, :96] = rgb[-96:, -96:] = RED
    for left in range(0, 96, 16):
        rgb[16:80, left : left + 4] = BLUE
    locales = find_locales(Picture(rgb))
    reds, [blue] = colored(locales, RED), colored(locales, BLUE)
    assert (len(reds), locales.mass[blue]) == (2, 6 * 4 * 64)
    assert sorted((locales.envelope(red) & locales.envelope(blue)).sum() for red in reds) == [0, 24]


def test_transitional_pixels_add_to_the_mass_and_leave_the_color_pure():
    rgb = np.full((32, 32, 3), 255, np.uint8)
    rgb[:, :8], rgb[:, 8] = RED, (214, 86, 86)
    locales = find_locales(Picture(rgb))
    assert (len(locales.mass), locales.mass[colored(locales, RED)].tolist()) == (2, [9 * 32])


def test_transparent_pixels_belong_to_no_locale():
    mask = np.zeros((32, 32), bool)
    mask[:16] = True
    assert find_locales(Picture(np.full((32, 32, 3), RED, np.uint8), mask)).mass.tolist() == [512]


def test_a_texture_histogram_follows_scale_and_rotation():
    def stripes(period, degrees):
        y, x = np.mgrid[:360, :360]
        along = x * math.cos(math.radians(degrees)) + y * math.sin(math.radians(degrees))
        return edge_map(cv2.blur(np.uint8(along % period < period / 2) * 200, (2, 2)))

    seen = texture_histogram(stripes(120, 45), 1 + 0j)
    adjusted = texture_histogram(stripes(40, 0), cmath.rect(3, math.radians(45)))
    assert seen.shape == (9, 8)
    assert np.minimum(seen, adjusted).sum() > 0.6
    assert np.minimum(seen, texture_histogram(stripes(40, 0), 1 + 0j)).sum() < 0.1


def test_a_stored_scene_comes_back_as_it_was():
    scene = Scene.of(Picture(np.array(photograph("coffee.png", (1000, 700)))))
    back = Scene.unpacked(scene.packed())
    assert back.size == scene.size
    assert np.array_equal(back.edges, scene.edges)
    assert np.array_equal(back.locales.tiles, scene.locales.tiles)
    assert back.locales.centroids == pytest.approx(scene.locales.centroids, abs=0.02)


def test_the_busiest_picture_takes_under_40_kilobytes():
    noise = np.random.default_rng(0).integers(0, 256, (70, 100, 3), np.uint8)
    arrays = describe(Picture(cv2.resize(noise, (1024, 717), interpolation=cv2.INTER_NEAREST)))
    segment = Segment.of([(1, arrays)])
    filed = segment.derived(KEYPOINTS)["postings"].nbytes + segment.derived(LOCALES)["entries"].nbytes
    assert segment.nbytes + filed < 40_000
