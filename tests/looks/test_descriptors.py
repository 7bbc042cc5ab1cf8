import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.fft import dctn
from scipy.ndimage import convolve
from scipy.spatial.distance import cdist

from features.extractors import appearance, color, illumination, subwindows, texture
from features.vision import binary_patterns, chromaticity, histograms, outline, palette, reranking
from features.vision import subwindows as windows
from features.vision.picture import Picture
from tests.library import plain, sample
from tests.looks.pictures import BLUE, RED, bands, blotches, relit, stripes

EXTRACTORS = [each.EXTRACTOR for each in (appearance, color, illumination, subwindows, texture)]
seeds = st.integers(0, 10_000)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("extractor", EXTRACTORS, ids=lambda extractor: extractor.name)
def test_every_picture_gets_arrays_of_one_form(extractor):
    def form(picture):
        arrays = extractor.describe(picture)
        assert all(np.isfinite(rows).all() for rows in arrays.values())
        return {name: (rows.shape, rows.dtype) for name, rows in arrays.items()}

    expected = form(Picture(sample("coffee.png")))
    for width, height in [(1, 1), (1024, 2), (1, 700), (5, 3), (300, 300)]:
        one_pixel = np.arange(width * height).reshape(height, width) == 0
        for rgb in (
            *(plain(each, (width, height)) for each in ("black", "white", "red")),
            blotches(0, (width, height)),
        ):
            for mask in (None, one_pixel, np.zeros_like(one_pixel)):
                assert form(Picture(rgb, mask)) == expected


@pytest.mark.parametrize(("module", "name"), [(color, "histogram"), (color, "layout"), (illumination, "dct")])
def test_what_lies_under_transparency_is_not_described(module, name):
    mask = bands((1, 1, 1), (0, 0, 0))[..., 0] > 0
    on_blue, on_white = (Picture(bands(RED, ground), mask) for ground in (BLUE, (255, 255, 255)))
    assert np.array_equal(module.describe(on_blue)[name], module.describe(on_white)[name])


@given(seeds, st.integers(1, 300))
def test_scans_agree_with_brute_force(seed, length):
    rng = np.random.default_rng(seed)
    rows = rng.integers(0, 256, (7, length), dtype=np.uint8)
    assert np.array_equal(histograms.l1_between_all(rows), cdist(rows, rows, "cityblock"))
    assert np.array_equal(histograms.l1_distances(rows, rows[3]), cdist(rows, rows, "cityblock")[3])
    shares = rng.dirichlet(np.ones(length), 7)
    packed = histograms.pack(shares)
    assert histograms.intersection(packed, packed[0]) == pytest.approx(
        np.minimum(shares, shares[0]).sum(1), abs=0.02
    )


@given(seeds)
def test_the_nearest_window_agrees_with_brute_force(seed):
    rows = np.random.default_rng(seed).integers(0, 256, (5, 58, 64), dtype=np.uint8)
    each = np.abs(rows.astype(int) - rows[0, :, :1])[:, windows.TEXTURE].sum(axis=1)
    assert np.array_equal(windows.part_distances(rows, rows[0], windows.TEXTURE), each.min(axis=1))
    assert windows.best_part(rows[2], rows[0], windows.TEXTURE) == windows.WINDOWS[each[2].argmin()]


def test_oklab_gives_its_published_values():
    expected = [[1, 0, 0], [0.628, 0.225, 0.126], [0.452, -0.032, -0.312]]
    assert palette.oklab(np.array([[255, 255, 255], [255, 0, 0], BLUE])) == pytest.approx(
        np.array(expected), abs=1e-3
    )


def test_no_color_falls_in_the_bin_that_marks_transparency():
    assert palette.palette().table.max() < palette.NO_COLOR


def test_the_36_values_are_the_papers_steps_done_one_by_one():
    rgb = np.maximum(sample("astronaut.png", 200), 10)
    light = rgb.reshape(-1, 3) ** 2.2
    pixels = light / np.linalg.norm(light, axis=0) * np.sqrt(len(light))
    weights = np.minimum(pixels.sum(axis=1), 2) ** 2
    r, g, _ = (pixels / pixels.sum(axis=1, keepdims=True)).T
    expected = np.histogram2d(r, g, 64, [(0, 1), (0, 1)], weights=weights)[0] / weights.sum()
    histogram = chromaticity.chromaticity_histogram(Picture(rgb))
    assert np.abs(histogram - expected).sum() < 0.01

    taps = chromaticity.SCALING_FUNCTION
    assert (len(taps), taps.sum(), taps[::2].sum()) == pytest.approx((9, 1, 0.5))
    reduced = histogram
    for _ in range(2):
        reduced = 4 * convolve(reduced, np.outer(taps, taps), mode="mirror")[::2, ::2]
    frequencies = dctn(reduced, norm="ortho")
    zone = [frequencies[row, column] for row in range(8) for column in range(8 - row)]
    assert (reduced.shape, len(zone)) == ((16, 16), 36)
    assert chromaticity.dct_vector(histogram) == pytest.approx(zone, abs=1e-6)


@given(st.tuples(*[st.floats(0.5, 1)] * 3))
def test_the_36_values_ignore_the_light(gains):
    def vector(rgb):
        return chromaticity.dct_vector(chromaticity.chromaticity_histogram(Picture(rgb)))

    moved = np.linalg.norm(vector(relit(blotches(1), gains)) - vector(blotches(1)))
    assert moved < 0.1 * np.linalg.norm(vector(blotches(2)) - vector(blotches(1)))


@pytest.mark.parametrize("degrees", [0, 20, 45, 90, 135, 170])
def test_orientation_is_the_edges_own_direction_counter_clockwise(degrees):
    _, cosine, sine = texture.describe(Picture(stripes(degrees)))["edges"][0][0] - 128.0
    assert (np.degrees(np.arctan2(sine, cosine)) / 2 - degrees + 90) % 180 == pytest.approx(90, abs=2)


def test_stripes_at_45_degrees_rise_to_the_right():
    assert np.array_equal(stripes(45)[100, 100], stripes(45)[90, 110])


def test_edge_density_runs_from_plain_through_a_photograph_to_gravel():
    blank, photograph, gravel = (
        texture.describe(Picture(rgb))["edges"][0][0, 0] / 255
        for rgb in (plain("grey"), sample("astronaut.png"), sample("gravel.png"))
    )
    assert blank == 0
    assert 0.35 < photograph < 0.65
    assert gravel > 0.85


def test_a_binary_pattern_marks_the_brighter_neighbors_counter_clockwise_from_the_right():
    grey = np.array([[1, 9, 9], [1, 5, 9], [5, 1, 1]], np.uint8)
    code, turned, mirrored = (
        binary_patterns.sign_codes(each.copy())[1, 1] for each in (grey, np.rot90(grey), grey[:, ::-1])
    )
    assert (code, turned, mirrored) == (0b00000111, 0b00011100, 0b00011100)
    assert binary_patterns.BY_RUN_LENGTH[[code, turned, 0b01010000]].tolist() == [3, 3, 9]
    assert binary_patterns.MIRROR_INVARIANT[code] == binary_patterns.MIRROR_INVARIANT[mirrored]
    assert binary_patterns.MIRROR_INVARIANT[code] != binary_patterns.MIRROR_INVARIANT[0b01110000]


def test_a_mirror_image_has_the_mirrored_outline_and_the_same_appearance():
    rgb = sample("astronaut.png", 256)
    left, right = (appearance.describe(Picture(each)) for each in (rgb, rgb[:, ::-1].copy()))
    assert histograms.l1_distances(outline.mirrored(left["outline"]), right["outline"][0]) < 20
    assert histograms.l1_distances(left["outline"], right["outline"][0]) > 2000
    assert histograms.l1_distances(left["appearance"], right["appearance"][0]) < 20


def chain_beside_a_cluster():
    """An example at one end of a long chain of 30, and a cluster of 30 that is nearer than the chain's far end."""
    rng = np.random.default_rng(0)
    chain = np.column_stack([np.linspace(10, 160, 30), np.zeros(30)])
    rows = np.vstack([chain, rng.uniform((0, 125), (12, 137), (30, 2))]).astype(np.uint8)
    example = np.zeros((1, 2), np.uint8)
    return rows, example, histograms.l1_distances(rows, example[0])


def test_diffusion_follows_a_chain_of_neighbors_and_keeps_the_set_of_distances():
    rows, example, distances = chain_beside_a_cluster()
    reranked = reranking.rerank(distances, example, lambda positions: rows[positions])
    assert np.argsort(distances)[:30].max() >= 30
    assert np.argsort(reranked)[:30].max() < 30
    assert np.sort(reranked) == pytest.approx(np.sort(distances), rel=1e-5)


@given(seeds, st.integers(2, 256))
def test_nearest_neighbors_agree_with_brute_force(seed, count):
    distances = np.random.default_rng(seed).integers(0, 50, (count, count), dtype=np.int32)
    neighbors = min(count - 1, 14)
    expected = np.argsort(distances + 99 * np.eye(count), kind="stable")[:, :neighbors]
    assert np.array_equal(reranking._nearest(distances, neighbors), expected)
