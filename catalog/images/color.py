"""From any pixel format to the colors that a person should see."""

import io
from functools import lru_cache

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageStat

_SRGB = ImageCms.createProfile("sRGB")
WHITE, CHARCOAL = (255, 255, 255), (64, 64, 64)
# A drawing lighter than this would vanish on white.
PALE = 225


def eight_bit(image: Image.Image) -> Image.Image:
    """The picture in a mode that resizes well, with 8 bits a channel and any transparency as alpha."""
    if image.mode.startswith(("I", "F")):
        return _deep_grey(image)
    grey = image.mode in ("1", "L", "LA", "La")
    if image.has_transparency_data:
        wanted = "LA" if grey else "RGBA"
    else:
        wanted = "L" if grey else "CMYK" if image.mode == "CMYK" else "RGB"
    return image if image.mode == wanted else image.convert(wanted)


def _deep_grey(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    tags = getattr(image, "tag_v2", {})
    if image.mode.startswith("I;16"):
        levels = (values >> (tags.get(ExifTags.Base.BitsPerSample, (16,))[0] - 8)).astype(np.uint8)
    else:
        # Floats and wide integers have no agreed white: the picture's own range decides, but 1.0 at least.
        values = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
        black, white = min(float(values.min()), 0), max(float(values.max()), 1)
        levels = np.rint((values - black) * (255 / (white - black))).astype(np.uint8)
    if tags.get(ExifTags.Base.PhotometricInterpretation) == 0:  # white is zero
        levels = 255 - levels
    grey = Image.fromarray(levels)
    if "transparency" in image.info:
        grey.putalpha(Image.fromarray(values != image.info["transparency"]))
    return grey


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """An 8-bit picture as RGB or RGBA, converted from its ICC profile if it has one that fits it."""
    has_alpha = image.mode in ("LA", "RGBA")
    colors = image.convert(image.mode[:-1]) if has_alpha else image
    transform = _transform(profile, colors.mode) if isinstance(profile, bytes) else None
    rgb = transform.apply(colors) if transform else colors.convert("RGB")
    if has_alpha:
        rgb.putalpha(image.getchannel("A"))
    rgb.info = {}  # nothing of the original's metadata, its GPS position least of all, may reach a rendition
    return rgb


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if the profile is unusable, as browsers treat it, or if it is sRGB already."""
    try:
        transform = ImageCms.buildTransform(ImageCms.ImageCmsProfile(io.BytesIO(profile)), _SRGB, mode, "RGB")
    except (ImageCms.PyCMSError, OSError):
        return None
    if mode == "RGB":
        probe = np.random.default_rng(0).integers(0, 256, (16, 16, 3), dtype=np.uint8)
        if np.abs(np.asarray(transform.apply(Image.fromarray(probe)), dtype=int) - probe).max() <= 1:
            return None
    return transform


def flatten(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """An RGB or RGBA picture on a ground against which it shows, and the mask of its opaque pixels."""
    if image.mode == "RGB":
        return image, None
    alpha = image.getchannel("A")
    mask = alpha.point(lambda opacity: 255 * (opacity >= 128), "1")
    visible = ImageStat.Stat(image.convert("L"), alpha)
    all_pale = visible.count[0] and visible.mean[0] - visible.stddev[0] > PALE
    ground = Image.new("RGB", image.size, CHARCOAL if all_pale else WHITE)
    ground.paste(image, mask=alpha)
    return ground, None if mask.getextrema()[0] else mask
