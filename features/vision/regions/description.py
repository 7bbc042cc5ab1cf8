"""Each region as one feature vector (sections 2 and 3).

Color, texture and shape are the paper's groups, and none changes when the picture turns. Size stands apart
because every index includes it. The setting is an addition: where the region lies, and in what kind of scene.
The factors below give the parts of a group a like spread on photographs, and keep them between -1 and 1.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from features.vision.picture import Picture
from features.vision.regions.adjacency import adjacency_graph
from features.vision.regions.color import BINS, color_histograms, spread_paint, to_lab
from features.vision.regions.distance import DIMENSIONS, quantize
from features.vision.regions.segmentation import enlarge
from features.vision.regions.shape import describe_shape
from features.vision.regions.texture import Texture, describe_texture, region_deviations, region_means, slopes

SIDE = 320
RIM = 5  # pixels; a filter this near the outline sees the neighbour too
RIM_WEIGHT = 0.1
GREY_CHROMA = 6.0  # below this, a pixel has little hue
MODULATION = slice(BINS**3 + 2, BINS**3 + 9)  # in a vector: the tone but for its hue, near 0 in photographs
PAINT_MODULATION = 0.25


@dataclass(frozen=True, eq=False)
class Regions:
    """One row a region, for one picture (largest first) or for many.

    `vectors` are int8. `neighbours` is the adjacency graph: bit n is set for the picture's region n.
    `centres` are (x, y) fractions. `textured` is true for a texture region and false for a color region.
    """

    vectors: np.ndarray
    neighbours: np.ndarray
    centres: np.ndarray
    textured: np.ndarray

    def __len__(self) -> int:
        return len(self.vectors)


NO_REGIONS = Regions(
    np.zeros((0, DIMENSIONS), np.int8),
    np.zeros(0, np.uint32),
    np.zeros((0, 2), np.float32),
    np.zeros(0, bool),
)


def describe_regions(picture: Picture, labels: np.ndarray) -> Regions:
    """Describe the regions of a label map, which may be smaller than the picture."""
    masks = labels == np.arange(labels.max() + 1)[:, None, None]
    if not len(masks):
        return NO_REGIONS
    picture = picture.within(SIDE)
    lab = to_lab(spread_paint(picture))
    pixels = enlarge(labels, picture.width, picture.height)
    members = np.stack([_membership(pixels == region) for region in range(len(masks))])
    texture = describe_texture(lab[0], members)
    tone = _tone(lab, members)
    histograms = color_histograms(pixels + 1, lab, members.sum(axis=0))[1:]
    histograms /= histograms.sum(axis=1, keepdims=True)
    areas = masks.mean(axis=(1, 2))
    centres = np.column_stack([_centres(masks.sum(axis=1)), _centres(masks.sum(axis=2))])
    scene = _scene(areas / areas.sum(), histograms, tone, texture)
    vectors = quantize(
        color=np.hstack([np.sqrt(histograms), tone]),
        texture=_texture_vectors(texture),
        shape=np.array([_shape_vector(mask) for mask in masks]),
        size=2 * np.sqrt(areas)[:, None] - 1,
        setting=np.hstack([_place(masks, centres), np.tile(scene, (len(masks), 1))]),
    )
    return Regions(vectors, adjacency_graph(labels), centres.astype(np.float32), texture.is_textured)


def as_photographed(regions: Regions, painted: np.ndarray) -> Regions:
    """Paint is more even than what it stands for, so give the `painted` regions a usual light and shade."""
    vectors = regions.vectors.copy()
    vectors[painted, MODULATION] = np.rint(PAINT_MODULATION * vectors[painted, MODULATION])
    return replace(regions, vectors=vectors)


def _membership(mask: np.ndarray) -> np.ndarray:
    core = cv2.erode(mask.astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * RIM + 1,) * 2))
    return np.float32(RIM_WEIGHT) * mask + np.float32(1 - RIM_WEIGHT) * core


def _tone(lab: np.ndarray, members: np.ndarray) -> np.ndarray:
    """What four bins an axis miss: the hue, the spread on each axis, and how chroma follows light and shade."""
    hue = region_means(members, lab[1:] / (cv2.magnitude(lab[1], lab[2]) + GREY_CHROMA))
    spread = np.log1p(region_deviations(members, lab))
    light, *chroma = (np.stack(slopes(plane)) for plane in lab)
    change = (light**2 + 4 * chroma[0] ** 2 + 4 * chroma[1] ** 2).sum(axis=0) + 0.25
    shading = region_means(members, [2 * (light * axis).sum(axis=0) / change for axis in chroma])
    colorful = region_means(members, [np.sqrt((axis**2).sum(axis=0) / change) for axis in chroma])
    return np.hstack([0.45 * hue, 0.4 * (spread - 2), 2 * shading, 2.5 * colorful - 0.5])


def _texture_vectors(texture: Texture) -> np.ndarray:
    energy = texture.fourier[:, :, 0]
    parts = (
        0.25 * energy,
        0.6 * np.diff(energy),
        1.3 * texture.fourier[:, :, 1:],
        1.1 * texture.unevenness - 0.6,
        1.3 * np.sqrt(texture.patterns) - 0.5,
        0.9 * texture.coherence,
        0.65 * np.abs(texture.harmonics),
    )
    return np.hstack([part.reshape(len(energy), -1) for part in parts])


def _shape_vector(mask: np.ndarray) -> np.ndarray:
    shape = describe_shape(mask)
    spectrum = shape.orientation_spectrum * np.linspace(1, 0.1, 12) ** 2  # the fine terms depend on the bins
    outline = [2 * shape.circularity - 1, 2 * shape.axis_ratio - 1]
    return np.concatenate([outline, 3 * shape.projections.ravel() - 0.5, spectrum])


def _centres(profiles: np.ndarray) -> np.ndarray:
    length = profiles.shape[1]
    return profiles @ (np.arange(length) + 0.5) / length / profiles.sum(axis=1)


def _place(masks: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """How high each region lies, and how much of the picture's border it takes."""
    border = np.hstack([masks[:, 0], masks[:, -1], masks[:, :, 0], masks[:, :, -1]]).mean(axis=1)
    return np.column_stack([0.7 * centres[:, 1], 0.6 * np.sqrt(border)])


def _scene(shares: np.ndarray, histograms: np.ndarray, tone: np.ndarray, texture: Texture) -> np.ndarray:
    """The mean character of the regions, and how far their colors vary. Here it counts which way is up."""
    harmonics = texture.harmonics.reshape(len(tone), -1)
    chroma = np.sqrt(histograms.reshape(len(tone), BINS, -1).sum(axis=1))
    parts = (
        0.9 * tone,
        0.9 * chroma,
        1.1 * texture.unevenness - 0.6,
        0.9 * harmonics.real,
        0.6 * np.abs(harmonics),
    )
    roots = np.sqrt(histograms)
    variety = np.sqrt(shares @ np.square(roots - shares @ roots).sum(axis=1))
    return np.append(shares @ np.hstack(parts), 2 * variety - 0.8)
