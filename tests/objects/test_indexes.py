import numpy as np
import pytest

from features.extractors.objects import describe
from features.vision.objects.keypoints import describe as find_keypoints
from features.vision.objects.keypoints import mirrored, model_keypoints
from features.vision.objects.screening import CUBE, ColorTree, file_locales
from features.vision.objects.vocabulary import restore
from features.vision.picture import Picture
from search.indexes.objects import StoredHoldings
from search.indexes.segment import Segment
from tests.library import sample
from tests.objects.scenes import desk, photograph, planted

NAMES = ("astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg")


@pytest.fixture(scope="module")
def described():
    pictures = [np.rot90(sample(name), turns).copy() for name in NAMES for turns in (0, 1)]
    return [(number, describe(Picture(picture))) for number, picture in enumerate(pictures)]


@pytest.fixture(scope="module")
def asking():
    return model_keypoints(
        Picture(np.array(planted(desk(), photograph("astronaut.png", (400, 400)), (320, 240), 1, 30)))
    )


def neighbours(segments, allowed, asking):
    found = StoredHoldings(segments, allowed).index.neighbours(asking.vectors, asking.signatures)
    return set(
        zip(found.asking.tolist(), found.picture.tolist(), map(tuple, found.frames.tolist()), strict=True)
    )


def test_the_color_tree_finds_what_a_scan_finds():
    rng = np.random.default_rng(0)
    offsets = np.append(0, np.cumsum(rng.integers(0, 30, 300)))
    colors, owners = rng.integers(0, 256, (offsets[-1], 3), np.uint8), np.arange(300).repeat(np.diff(offsets))
    tree, low = ColorTree(**file_locales(colors, offsets)), colors.astype(int) // CUBE * CUBE
    for color in rng.integers(0, 256, (50, 3), np.uint8):
        near = ((low <= color + 20.0) & (low + CUBE - 1 >= color - 20.0)).all(axis=1)
        assert set(np.flatnonzero(tree.nearness(color, 20, 300))) == set(owners[near])


def test_the_inverted_file_finds_the_close_neighbours_that_a_scan_finds(described, asking):
    segment = Segment.of(described)
    found = neighbours([segment], np.ones(8, bool), asking)
    cosines = asking.vectors @ restore(segment.arrays["signatures"]).T
    close = [
        (i, segment.owners("frames")[j], tuple(segment.arrays["frames"][j]))
        for i, j in enumerate(cosines.argmax(axis=1))
        if cosines[i, j] > 0.8
    ]
    assert len(close) > 100
    assert np.mean([each in found for each in close]) > 0.95


def test_neighbours_do_not_depend_on_how_pictures_are_shelved_or_filtered(described, asking):
    whole, parts = [Segment.of(described)], [Segment.of(described[:3]), Segment.of(described[3:])]
    assert neighbours(whole, np.ones(8, bool), asking) == neighbours(parts, np.ones(8, bool), asking)
    alone = neighbours([Segment.of(described[:1])], np.ones(1, bool), asking)
    assert neighbours(parts, np.arange(8) == 0, asking) == alone
    assert {picture for _, picture, _ in neighbours(parts, np.arange(8) % 2 == 1, asking)} == {1, 3, 5, 7}


def test_mirrored_keypoints_are_those_of_the_mirror_image():
    rgb = sample("astronaut.png")
    _, reflected = mirrored(*find_keypoints(Picture(rgb), rivals=True), 1.0)
    _, seen = find_keypoints(Picture(rgb[:, ::-1].copy()))
    assert np.median((seen @ reflected.T).max(axis=1)) > 0.98
