"""Formats, times, orientation, and files that are not what they seem."""

import socket
from fractions import Fraction
from io import BytesIO

import av
import numpy as np
import pytest

from catalog.errors import Unreadable
from catalog.video.display import Display
from catalog.video.header import read_header
from catalog.video.reel import Reel
from catalog.video.rendition import playable_type, write_rendition
from features.video.cutting import find_shots
from tests.video.clips import HEIGHT, WIDTH, encode, shot, three_shots

FORMATS = [
    ("mp4", "libx264", "aac"),
    ("mov", "libx264", "pcm_s16le"),
    ("mov", "mpeg4", None),
    ("webm", "libvpx", "libopus"),
    ("matroska", "libx264", "ac3"),
    ("matroska", "libvpx", "aac"),
    ("avi", "mpeg4", "mp2"),
    ("avi", "libx264", None),
    ("mpeg", "mpeg1video", "mp2"),
    ("vob", "mpeg2video", "ac3"),
    ("mpegts", "libx264", "aac"),
]


def starts(content):
    return [span.start for span in find_shots(BytesIO(content)).shots]


def first_picture(content):
    display = Display.of(BytesIO(content))
    picture = display.rgb(next(Reel(BytesIO(content)).frames()).decoded, 1024)
    assert picture.shape[1::-1] == display.size
    return picture


def rendition(content, tmp_path, **options):
    kind = write_rendition(lambda: BytesIO(content), tmp_path / "rendition", **options)
    made = (tmp_path / "rendition").read_bytes()
    assert playable_type(BytesIO(made)) == kind
    return made


def alike(picture, expected):
    return picture.shape == expected.shape and np.abs(picture.astype(int) - expected).mean() < 6


@pytest.mark.parametrize(("form", "codec", "sound"), FORMATS)
def test_every_format_is_cut_and_made_playable_with_the_same_times(form, codec, sound, tmp_path):
    content = encode(three_shots(), form, codec, sound=sound)
    cutting = find_shots(BytesIO(content))
    assert [span.start for span in cutting.shots] == pytest.approx([0, 1, 2], abs=0.025)
    assert cutting.shots[-1].end == pytest.approx(3, abs=0.09)
    assert cutting.damage == ""
    made = rendition(content, tmp_path)
    assert starts(made) == pytest.approx(starts(content), abs=0.01)
    assert alike(first_picture(made), first_picture(content))
    with av.open(BytesIO(made)) as container:
        assert len(container.streams.audio) == bool(sound)
        if sound:
            heard = np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])
            assert len(heard) / 48_000 == pytest.approx(3, abs=0.1)
            assert heard.std() > 0.1


@pytest.mark.parametrize("layout", ["yuv444p", "yuv420p10le", "gray", "yuvj420p"])
def test_other_pixel_layouts_are_cut(layout):
    content = encode(three_shots(), prepare=lambda track: setattr(track.codec_context, "pix_fmt", layout))
    assert starts(content) == pytest.approx([0, 1, 2])


def test_only_what_browsers_play_is_sent_as_it_is():
    sent = {row: playable_type(BytesIO(encode(shot("coffee", 5), *row[:2], sound=row[2]))) for row in FORMATS}
    assert {row: kind for row, kind in sent.items() if kind} == {
        FORMATS[0]: "video/mp4",
        FORMATS[3]: "video/webm",
    }


def test_a_known_codec_is_repacked_without_loss(tmp_path):
    content = encode(three_shots(), "matroska")
    assert np.array_equal(first_picture(rendition(content, tmp_path)), first_picture(content))


def test_the_place_of_filming_is_not_sent(tmp_path):
    content = encode(shot("coffee"), "mov", tags={"location": "+49.2781-122.9199/"})
    assert b"49.2781" in content
    assert playable_type(BytesIO(content)) is None
    assert b"49.2781" not in rendition(content, tmp_path)


@pytest.mark.parametrize(("form", "codec"), [("mp4", "libx264"), ("matroska", "mpeg4")])
def test_a_variable_frame_rate_gives_the_players_times(form, codec, tmp_path):
    times = np.cumsum([0] + [0.02] * 25 + [0.1] * 25 + [0.04] * 24).tolist()
    content = encode(three_shots(), form, codec, times=times)
    assert starts(content) == pytest.approx([0, 0.5, 3])
    assert starts(rendition(content, tmp_path)) == pytest.approx([0, 0.5, 3])


@pytest.mark.parametrize("form", ["mp4", "matroska", "mpegts"])
def test_time_counts_from_the_first_timestamp(form, tmp_path):
    content = encode(three_shots(), form, times=[7 + index / 25 for index in range(75)])
    assert starts(content) == pytest.approx([0, 1, 2])
    assert find_shots(BytesIO(content)).damage == ""
    assert playable_type(BytesIO(content)) is None
    assert starts(rendition(content, tmp_path)) == pytest.approx([0, 1, 2])


def test_time_runs_on_where_two_mpeg_recordings_are_joined():
    content = b"".join(
        encode(shot(scene), "vob", "mpeg2video") for scene in ("astronaut", "coffee", "chelsea")
    )
    assert starts(content) == pytest.approx([0, 1, 2], abs=0.09)


@pytest.mark.parametrize("codec", ["libx264", "mpeg4"])
@pytest.mark.parametrize(("turns", "mirrored"), [(1, False), (2, False), (3, False), (0, True), (1, True)])
def test_a_rotation_tag_is_obeyed(turns, mirrored, codec, tmp_path):
    frames = shot("astronaut", 3)
    content = encode(
        frames, "mov", codec, prepare=lambda track: track.set_display_rotation(90 * turns, mirrored)
    )
    upright = np.rot90(frames[0], turns)[:, :: -1 if mirrored else 1]
    assert alike(first_picture(content), upright)
    assert alike(first_picture(rendition(content, tmp_path)), upright)


@pytest.mark.parametrize(("form", "codec"), [("matroska", "libx264"), ("avi", "mpeg4")])
def test_oblong_pixels_come_out_in_their_true_proportions(form, codec, tmp_path):
    def widen(track):
        track.codec_context.sample_aspect_ratio = Fraction(3, 2)

    content = encode(shot("coffee", 3), form, codec, prepare=widen)
    assert first_picture(content).shape == (HEIGHT, WIDTH * 3 // 2, 3)
    assert first_picture(rendition(content, tmp_path)).shape == (HEIGHT, WIDTH * 3 // 2, 3)


def test_interlaced_video_is_made_progressive(tmp_path):
    def interlace(track):
        track.codec_context.options = {"flags": "+ildct+ilme"}

    fields = shot("astronaut", 20, speed=4)
    frames = [
        np.where(np.arange(HEIGHT)[:, None, None] % 2, a, b)
        for a, b in zip(fields[::2], fields[1::2], strict=True)
    ]
    content = encode(frames, "vob", "mpeg2video", prepare=interlace)
    made = list(Reel(BytesIO(rendition(content, tmp_path))).frames())
    assert [frame.time for frame in made] == pytest.approx([index / 25 for index in range(10)])

    def comb(rgb):
        return np.abs(np.diff(rgb.astype(int), 2, axis=0)).mean()

    assert comb(made[3].decoded.to_ndarray(format="rgb24")) < comb(frames[3]) / 2
    assert comb(first_picture(content)) < comb(frames[0]) / 2


@pytest.mark.parametrize(
    ("form", "codec"), [("mp4", "libx264"), ("matroska", "libx264"), ("webm", "libvpx"), ("avi", "mpeg4")]
)
def test_a_truncated_file_keeps_its_shots_and_reports_the_rest(form, codec, tmp_path):
    content = encode(three_shots() + shot("rocket", 50, speed=8), form, codec)
    if form == "mp4":  # Only with its index in front can any of it be read.
        content = rendition(content, tmp_path)
    with av.open(BytesIO(content)) as container:
        end = [packet.pos for packet in container.demux(video=0)][65] + 10
    cutting = find_shots(BytesIO(content[:end]))
    assert [span.start for span in cutting.shots] == pytest.approx([0, 1, 2])
    assert cutting.shots[-1].end == pytest.approx(2.6, abs=0.15)
    assert cutting.damage.startswith("it is cut short: 2.")
    assert "of its 5.0 s" in cutting.damage
    assert starts(rendition(content[:end], tmp_path, damaged=True)) == pytest.approx([0, 1, 2])


@pytest.mark.parametrize(("form", "codec", "sound"), FORMATS)
def test_random_damage_gives_shots_or_a_clear_error(form, codec, sound, tmp_path):
    whole = np.frombuffer(encode(shot("coffee", 10) + shot("rocket", 10), form, codec, sound=sound), np.uint8)
    random = np.random.default_rng(6)
    for _ in range(5):
        spoilt = whole.copy()
        spoilt[random.integers(len(whole), size=30)] = random.integers(256, size=30)
        try:
            shots = find_shots(BytesIO(spoilt.tobytes())).shots
        except Unreadable:
            continue
        assert all(span.duration > 0 for span in shots)
        assert starts(rendition(spoilt.tobytes(), tmp_path, damaged=True))


@pytest.mark.parametrize(("form", "codec"), [("mp4", "aac"), ("webm", "libopus"), ("wav", "pcm_s16le")])
def test_sound_alone_is_refused_as_such(form, codec):
    with pytest.raises(Unreadable, match="sound but no picture"):
        Display.of(BytesIO(encode([], form, sound=codec)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an MP4"),
        (b"<html>Not found</html>", "not an MP4"),
        (encode(shot("coffee"))[:3000], "index is missing"),
    ],
    ids=["empty", "page", "no index"],
)
def test_what_is_no_video_is_refused(content, message):
    with pytest.raises(Unreadable, match=message):
        Display.of(BytesIO(content))


@pytest.mark.parametrize("name", ["clip.mp4", "clip.m3u8"])
@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile private.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{folder}/private.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n",
    ],
    ids=["concat", "file", "url"],
)
def test_a_playlist_opens_no_other_file_or_url(name, playlist, tmp_path):
    (tmp_path / "private.ts").write_bytes(encode(shot("coffee"), "mpegts"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        (tmp_path / name).write_text(playlist.format(folder=tmp_path, port=server.getsockname()[1]))
        with (tmp_path / name).open("rb") as file, pytest.raises(Unreadable, match="not an MP4"):
            find_shots(file)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("written", ["Café".encode(), "Café ".encode("cp1252")])
def test_a_title_is_read_in_either_encoding(written):
    content = encode(shot("coffee"), "matroska", tags={"title": "XXXXX"}).replace(b"XXXXX", written)
    assert read_header(BytesIO(content)).record.fields == {"title": "Café"}
