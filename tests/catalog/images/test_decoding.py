import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from catalog.errors import Unreadable
from catalog.images.decoding import FullPicture, decode, open_image
from tests.library import encoded, plain, sample


def decoded(content):
    return decode(open_image(io.BytesIO(content)))


def corners():
    picture = plain("red", (64, 48))
    picture[:24, 32:], picture[24:, :32], picture[24:, 32:] = (0, 255, 0), (0, 0, 255), (255, 255, 0)
    return picture


def difference(one, other):
    return np.abs(np.asarray(one, dtype=int) - np.asarray(other, dtype=int)).mean()


@pytest.mark.parametrize(
    "file_format", ["JPEG", "PNG", "GIF", "WEBP", "TIFF", "BMP", "JPEG2000", "AVIF", "HEIF"]
)
def test_every_format_gives_the_picture(file_format):
    photograph = sample("coffee.png", 200)
    assert difference(decoded(encoded(photograph, file_format)).rgb, photograph) < 6


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(orientation, file_format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    tagged = Image.open(io.BytesIO(encoded(corners(), "PNG", exif=exif)))
    upright = ImageOps.exif_transpose(tagged)
    content = encoded(corners(), file_format, exif=exif)
    pixels = decoded(content)
    assert (pixels.width, pixels.height) == pixels.rgb.size == upright.size
    assert difference(pixels.rgb, upright) < 10
    part = FullPicture(open_image(io.BytesIO(content))).crop(2, 3, 20, 40)
    assert difference(part, upright.crop((2, 3, 20, 40))) < 10


def test_an_icc_profile_is_converted_to_srgb():
    # An sRGB profile with its red and blue primaries exchanged.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    assert difference(decoded(encoded(plain("red"), icc_profile=swapped)).rgb, plain("blue")) < 3


def test_a_damaged_profile_is_ignored():
    assert difference(decoded(encoded(plain("red"), icc_profile=b"nonsense" * 30)).rgb, plain("red")) == 0


@pytest.mark.parametrize("file_format", ["JPEG", "TIFF"])
def test_cmyk(file_format):
    cyan = Image.new("CMYK", (32, 32), (255, 0, 0, 0))
    assert difference(decoded(encoded(cyan, file_format)).rgb, plain("cyan", (32, 32))) < 3


@pytest.mark.parametrize("file_format", ["PNG", "TIFF", "JPEG2000"])
def test_sixteen_bit_grey(file_format):
    grey = np.full((8, 8), 0x8080, np.uint16)
    assert decoded(encoded(grey, file_format)).rgb.getpixel((4, 4)) == (128, 128, 128)


@pytest.mark.parametrize("ink", [0, 255])
def test_a_drawing_on_a_transparent_ground_of_its_own_color_stays_visible(ink):
    drawing = np.full((20, 20, 4), (ink, ink, ink, 0), np.uint8)
    drawing[5:10, 5:10, 3] = 255
    pixels = decoded(encoded(drawing))
    assert pixels.rgb.getpixel((7, 7)) == (ink, ink, ink)
    assert abs(pixels.rgb.getpixel((15, 15))[0] - ink) > 150
    assert np.array_equal(np.asarray(pixels.mask), drawing[..., 3] > 0)


def test_a_large_picture_is_reduced_and_keeps_its_true_size():
    pixels = decoded(encoded(plain("teal", (4000, 3000)), "JPEG"))
    assert (pixels.width, pixels.height, pixels.rgb.size) == (4000, 3000, (1000, 750))


def test_an_oversized_picture_is_refused_by_its_header():
    content = bytearray(encoded(plain("red")))
    content[16:24] = struct.pack(">II", 60_000, 60_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    with pytest.raises(Unreadable, match="too large: 60,000 × 60,000"):
        decoded(bytes(content))


@pytest.mark.parametrize("file_format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_a_truncated_file_is_named_as_damaged(file_format):
    content = encoded(sample("coffee.png"), file_format)
    with pytest.raises(Unreadable, match="damaged"):
        decoded(content[: len(content) // 2])


def test_formats_that_run_programs_are_not_opened():
    with pytest.raises(Unreadable, match="not a JPEG"):
        decoded(encoded(plain("red"), "EPS"))
