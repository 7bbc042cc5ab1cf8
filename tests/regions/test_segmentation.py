import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.measure import label

from features.extractors.regions import describe, regions_in
from features.vision.picture import Picture
from features.vision.regions.adjacency import adjacency_graph, find_borders
from features.vision.regions.clustering import adaptive_k_means
from features.vision.regions.diffusion import (
    color_gradient,
    diffuse,
    diffusivity,
    scale_levels,
    texture_gradient,
)
from features.vision.regions.gabor import WAVELENGTH, gabor_energies
from features.vision.regions.label_map import from_png, outline, region_at, to_png
from features.vision.regions.segmentation import MOST_REGIONS, UNPAINTED, enlarge, segment
from tests.library import sample
from tests.regions.drawings import BLUE, GREEN, GREY, RED, SIZE, figure, painted, pattern, regions_of, sketch


def overlap(labels, mask):
    """The best intersection over union of any region with the mask."""
    labels = enlarge(labels, *mask.shape[::-1])
    return max(((labels == n) & mask).sum() / ((labels == n) | mask).sum() for n in range(labels.max() + 1))


@pytest.mark.parametrize("scale", range(3))
@pytest.mark.parametrize("orientation", range(4))
def test_each_gabor_filter_answers_its_own_stripes(scale, orientation):
    y, x = np.mgrid[:128, :128]
    along = x * np.cos(orientation * np.pi / 4) + y * np.sin(orientation * np.pi / 4)
    stripes = np.sin(2 * np.pi * along / (WAVELENGTH * 2**scale)).astype(np.float32)
    assert gabor_energies(stripes, (9, 9))[:, 4, 4].argmax() == 4 * scale + orientation


def test_flat_light_has_no_gabor_energy():
    assert gabor_energies(np.full((20, 20), 80, np.float32), (5, 5)).max() < 1e-3


def test_texture_gradient_is_the_largest_sum_of_differences_with_eight_neighbours():
    components = np.zeros((2, 3, 3), np.float32)
    components[0, 1, 1], components[1, :, 2] = 0.25, 0.5
    assert texture_gradient(components).tolist() == [[0.25, 1.5, 1.5], [0.25, 2, 1.5], [0.25, 1.5, 1.5]]


def test_one_diffusion_cycle_follows_equation_5():
    d = diffusivity(np.array([[0, 2, 6]], np.float32), 2)
    assert d == pytest.approx(np.array([[1, 0.5, 0.1]]))
    assert diffuse(np.array([[[0, 10, 0]]], np.float32), d).ravel() == pytest.approx([1.5, 7.9, 0.6])


def test_diffusion_smooths_noise_and_keeps_an_edge():
    step = np.repeat([[[0, 60]]], 20, axis=2) + np.random.default_rng(0).normal(0, 2, (1, 40, 40))
    last = scale_levels(step.astype(np.float32), color_gradient, 3)[-1][0]
    assert last[:, :15].std() < 0.7
    assert last[:, 21].mean() - last[:, 18].mean() > 50
    assert last.mean() == pytest.approx(step.mean())


def test_k_means_patches_do_not_cross_a_boundary():
    disc = figure("disc", size=(60, 80))
    patches = adaptive_k_means(
        60 * disc[None].astype(np.float32), np.ones(disc.shape, np.float32), np.ones_like(disc)
    )
    assert not set(patches[disc]) & set(patches[~disc])


def test_borders_and_adjacency():
    labels = np.array([[0, 1, 2], [0, 1, 2], [0, 0, UNPAINTED]])
    borders = find_borders(labels, np.array([[0, 2, 8]] * 3, np.float32))
    assert borders.pairs.tolist() == [[0, 1], [1, 2]]
    assert borders.lengths.tolist() == [3, 2]
    assert borders.strengths.tolist() == [4, 10]
    assert adjacency_graph(labels).tolist() == [0b010, 0b101, 0b010]


def test_flat_figures_are_found_exactly():
    disc, square = figure("disc", (0.3, 0.4)), figure("square", (0.75, 0.6), angle=20)
    labels = segment(Picture(painted(GREY, (disc, RED), (square, BLUE))))
    assert labels.max() == 2
    assert min(overlap(labels, disc), overlap(labels, square)) > 0.94


def test_chroma_alone_parts_regions():
    assert (
        overlap(segment(Picture(painted((119, 119, 119), (figure("disc"), (190, 90, 90))))), figure("disc"))
        > 0.94
    )


@pytest.mark.parametrize("name", ["stripes", "dots", "grain"])
def test_texture_alone_parts_regions_and_marks_them(name):
    disc = figure("disc", radius=0.35)
    arrays = describe(Picture(painted(GREY, (disc, pattern(name, GREY, 30)))))
    assert overlap(from_png(arrays["labels"]), disc) > 0.8
    assert arrays["textured"].tolist() == [False, True]


@pytest.mark.parametrize("name", ["stripes", "dots", "grain"])
def test_an_even_texture_is_one_region(name):
    assert len(regions_of(pattern(name, GREEN, 30))) == 1


@pytest.mark.parametrize("size", [(1, 1), (2, 1024), (1024, 2), (3, 5), (768, 1024)])
@pytest.mark.parametrize("color", [(0, 0, 0), (255, 255, 255), RED])
def test_a_flat_picture_is_one_region(size, color):
    assert len(regions_of(painted(color, size=size))) == 1


def test_a_wholly_transparent_picture_has_no_regions():
    empty, usual = describe(Picture(painted(GREY), np.zeros(SIZE, bool))), describe(Picture(painted(GREY)))
    assert len(regions_in(empty)) == 0
    assert {name: (rows.dtype, rows.shape[1:]) for name, rows in empty.items()} == {
        name: (rows.dtype, rows.shape[1:]) for name, rows in usual.items()
    }


def test_a_sketch_is_measured_against_its_paint():
    small, speck = figure("disc", radius=0.06), figure("square", (0.1, 0.1), 0.006)
    labels = segment(Picture(painted((255, 255, 255), (small | speck, RED)), small | speck))
    assert labels.max() == 0
    assert overlap(labels, small) > 0.85


@pytest.mark.parametrize("name", ["astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg"])
def test_a_photograph_has_connected_regions_of_a_64th_or_more_in_a_few_kilobytes(name):
    rgb = sample(name, 1024)
    arrays = describe(Picture(rgb))
    labels = enlarge(from_png(arrays["labels"]), *rgb.shape[1::-1])
    areas = np.bincount(labels.ravel())
    assert 3 <= len(areas) <= MOST_REGIONS
    assert areas.min() >= labels.size / 64
    assert label(labels + 1, connectivity=1).max() == len(areas)
    assert sum(rows.nbytes for rows in arrays.values()) < 8000


@settings(max_examples=25)
@given(st.integers(1, 500), st.integers(1, 500), st.integers(1, 40), st.booleans(), st.integers(0, 999))
def test_any_mosaic_gets_valid_regions(height, width, tile, holes, seed):
    tiles = np.random.default_rng(seed).integers(0, 256, (height // tile + 1, width // tile + 1, 4), np.uint8)
    pixels = tiles.repeat(tile, 0).repeat(tile, 1)[:height, :width]
    with np.errstate(invalid="raise", divide="raise"):
        arrays = describe(Picture(pixels[..., :3].copy(), pixels[..., 3] > 128 if holes else None))
    labels = from_png(arrays["labels"])
    assert set(labels.ravel()) - {UNPAINTED} == set(range(len(arrays["vectors"])))
    assert labels.max() < MOST_REGIONS
    assert holes or np.bincount(labels.ravel()).min() >= labels.size / 64


def test_label_map_round_trip_points_and_outlines():
    labels = np.full((10, 20), UNPAINTED, np.int32)
    labels[2:6, 5:15], labels[9, 19] = 0, MOST_REGIONS - 1
    assert (from_png(to_png(labels)) == labels).all()
    assert [region_at(labels, point) for point in ((0, 0), (0.5, 0.3), (1, 1))] == [
        UNPAINTED,
        0,
        MOST_REGIONS - 1,
    ]
    match = outline(labels, 0)
    assert tuple(vars(match.box).values()) == (0.25, 0.2, 0.5, 0.4)
    assert set(match.polygon) == {(0.275, 0.25), (0.275, 0.55), (0.725, 0.55), (0.725, 0.25)}


def test_touching_parts_of_a_sketch_stay_apart():
    disc, square = figure("disc", (0.4, 0.5), 0.2), figure("square", (0.6, 0.5), 0.2)
    drawn = sketch((square, BLUE), (disc, RED))
    arrays = describe(Picture(drawn[..., :3].copy(), drawn[..., 3] > 0))
    assert arrays["neighbours"].tolist() == [0b10, 0b01]
    assert overlap(from_png(arrays["labels"]), disc) > 0.9


def test_a_faint_fine_grain_makes_a_texture_region():
    arrays = describe(Picture(painted(GREY, (figure("disc"), pattern("grain", RED)))))
    assert arrays["textured"].tolist() == [False, True]


@pytest.mark.parametrize("radius", [0.04, 0.1, 0.2, 0.4])
@pytest.mark.parametrize("name", ["disc", "star", "bar"])
def test_the_rim_of_a_painted_figure_is_no_region(name, radius):
    mask = figure(name, radius=radius, angle=20)
    assert segment(Picture(painted((255, 255, 255), (mask, BLUE)), mask)).max() == 0
