"""Cut detection, on clips that went through a real encoder."""

import tracemalloc
from io import BytesIO

import cv2
import numpy as np
import pytest

from features.video.cutting import find_shots
from features.vision.cuts import find_boundaries, footage, miniature
from features.vision.cuts.comparison import _chromaticities
from tests.video.clips import HEIGHT, RATE, SCENES, WIDTH, encode, lit, mixed, shot, three_shots


def cuts_in(frames):
    """The numbers of the frames that begin a shot."""
    return [round(span.start * RATE) for span in find_shots(BytesIO(encode(frames))).shots[1:]]


def plain(color, count=15):
    return [np.full((HEIGHT, WIDTH, 3), color, np.uint8)] * count


def miniatures(frames):
    return [np.ascontiguousarray(cv2.resize(rgb, (64, 48)).transpose(2, 0, 1)) for rgb in frames]


def test_cuts_fall_on_the_first_frame_of_each_shot():
    assert cuts_in(three_shots()) == [25, 50]


@pytest.mark.parametrize("speed", [0, 1, 24])
def test_a_clip_with_no_cut_is_one_shot(speed):
    assert cuts_in(shot("astronaut", 60, speed)) == []


@pytest.mark.parametrize("frames", [plain(0), plain(255), shot("coffee", 1), shot("coffee", 2)])
def test_a_blank_or_tiny_clip_is_one_shot(frames):
    (only,) = find_shots(BytesIO(encode(frames))).shots
    assert (only.start, only.end) == pytest.approx((0, len(frames) / RATE))


@pytest.mark.parametrize("speed", [0.5, 8])
@pytest.mark.parametrize(("gain", "lift", "length"), [(1.6, 20, 1), (2.5, 140, 3), (1, 255, 2), (3, 170, 7)])
def test_a_flash_is_no_cut(gain, lift, length, speed):
    frames = shot("astronaut", 40, speed)
    frames[20 : 20 + length] = lit(frames[20 : 20 + length], gain, lift)
    assert cuts_in(frames) == []


def test_a_flash_on_a_cut_leaves_one_cut():
    frames = shot("astronaut") + shot("coffee")
    frames[25:27] = lit(frames[25:27], 2.5, 140)
    assert cuts_in(frames) == [25]


@pytest.mark.parametrize("scene", SCENES)
@pytest.mark.parametrize(
    ("before", "after"),
    [
        (0.15, 1),
        (1, 0.3),
        (0.5, 1.7),
        ((1, 0.7, 0.35), (0.4, 0.7, 1)),
        (1, np.linspace(0.3, 1.3, WIDTH)[:, None]),
    ],
    ids=["on", "off", "overexposed", "color", "lamp"],
)
def test_a_change_of_light_is_no_cut(scene, before, after):
    frames = shot(scene, 30)
    assert cuts_in(lit(frames[:15], before) + lit(frames[15:], after)) == []


def test_cuts_are_found_in_the_dark():
    assert cuts_in(lit(three_shots(), 0.1)) == [25, 50]


def test_a_cut_between_shots_of_the_very_same_colors_is_found():
    frames = shot("coffee")
    assert cuts_in(frames + [frame[::-1, ::-1] for frame in reversed(frames)]) == [25]


def test_shots_of_a_fifth_of_a_second_are_found():
    frames = [frame for scene in SCENES * 2 for frame in shot(scene, 5)]
    assert cuts_in(frames) == list(range(5, 40, 5))


def test_a_cut_between_fast_pans_is_found():
    assert cuts_in(shot("astronaut", speed=24) + shot("coffee", speed=24)) == [25]


@pytest.mark.parametrize("scene", SCENES)
def test_something_that_crosses_close_to_the_lens_is_no_cut(scene):
    frames = shot(scene, 40)
    for frame, left in zip(frames[15:], range(-110, WIDTH, 35), strict=False):
        frame[:, max(left, 0) : left + 110] = (60, 20, 70)
    assert cuts_in(frames) == []


def test_a_jump_cut_is_found():
    assert cuts_in(shot("astronaut") + shot("astronaut", start=50)) == [25]


def test_repeated_frames_are_no_cuts():
    frames = shot("astronaut", 12, speed=12) + shot("coffee", 12, speed=12)
    assert cuts_in([frame for frame in frames for _ in range(3)]) == [36]


def test_a_spoilt_frame_is_no_cut():
    frames = shot("astronaut", 30)
    frames[15] = shot("rocket", 1)[0]
    assert cuts_in(frames) == []


def test_a_bright_title_on_a_dark_scene_leaves_the_scenes_colors_most_of_the_say():
    (scene,) = lit(shot("coffee", 1), 0.5)
    titled = scene.copy()
    titled[50:62, 20:140] = 255
    before, after = map(_chromaticities, miniatures([scene, titled]))
    assert np.minimum(before, after).sum() > 0.5


def test_a_new_subtitle_is_no_cut():
    frames = shot("rocket", 30, speed=0)
    for index, frame in enumerate(frames):
        text = "Ready for lift-off" if index < 15 else "We have ignition"
        cv2.putText(frame, text, (4, HEIGHT - 8), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 2)
    assert cuts_in(frames) == []


def test_black_bars_hide_no_cut():
    frames = shot("astronaut", speed=12) + shot("coffee", speed=12)
    assert cuts_in([np.pad(frame, ((0, 0), (WIDTH, WIDTH), (0, 0))) for frame in frames]) == [25]


def test_one_plain_color_after_another_is_a_cut():
    assert cuts_in(plain((200, 0, 0)) + plain((0, 200, 0)) + plain((0, 0, 200)) + shot("coffee")) == [
        15,
        30,
        45,
    ]


@pytest.mark.parametrize("ground", [0, 255])
@pytest.mark.parametrize("pause", [0, 30])
def test_a_fade_is_one_boundary(ground, pause):
    old, new, blank = shot("astronaut", 35), shot("coffee", 35), plain(ground)
    frames = old[:20] + mixed(old[20:], blank) + plain(ground, pause) + mixed(blank, new[:15]) + new[15:]
    (cut,) = cuts_in(frames)
    assert abs(cut - (35 + pause)) <= 2


def test_fading_in_and_out_makes_no_shot_of_the_black():
    frames, black = shot("astronaut", 50), plain(0)
    assert (
        cuts_in(black + mixed(black, frames[:15]) + frames[15:35] + mixed(frames[35:], black) + black) == []
    )


@pytest.mark.parametrize("length", [3, 12, 50])
def test_a_dissolve_is_one_boundary_near_its_middle(length):
    old, new = shot("astronaut", 20 + length, 0.2), shot("coffee", 20 + length, 0.2)
    (cut,) = cuts_in(old[:20] + mixed(old[20:], new[:length]) + new[length:])
    assert abs(cut - (20 + length / 2)) <= 1 + length / 5


def test_boundaries_do_not_depend_on_where_stretches_meet(monkeypatch):
    random = np.random.default_rng(6)
    frames = shot(SCENES[-1], 30)
    for scene in SCENES * 6:
        new, overlap = shot(scene, int(random.integers(30, 50))), int(random.choice([0, 10]))
        frames = frames[: len(frames) - overlap] + mixed(frames[len(frames) - overlap :], new[:overlap])
        frames += new[overlap:]
    timed = [(index / RATE, small) for index, small in enumerate(miniatures(frames))]
    monkeypatch.setattr(footage, "STRETCH", len(timed))
    whole = list(find_boundaries(timed))
    monkeypatch.setattr(footage, "STRETCH", 101)
    assert len(whole) == 24
    assert list(find_boundaries(timed)) == pytest.approx(whole, abs=0.1)


def test_memory_does_not_grow_with_length():
    loop = miniatures(shot("astronaut", 100) + shot("coffee", 100))

    def peak(count):
        tracemalloc.start()
        found = sum(1 for _ in find_boundaries((i / RATE, loop[i % 200].copy()) for i in range(count)))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert found == count // 100 - 1
        return most

    peak(200)
    assert peak(8000) < 1.1 * peak(2000)


@pytest.mark.parametrize(("width", "height"), [(2, 2), (15, 9), (1024, 2), (640, 360)])
def test_a_miniature_has_the_color_of_a_frame_of_any_size(width, height):
    luma = np.full((height, width + 7), 255, np.uint8)
    luma[:, :width] = 76
    blue, red = (np.full(((height + 1) // 2, (width + 1) // 2), level, np.uint8) for level in (85, 255))
    small = miniature(luma, blue, red, width, True).astype(int)
    assert np.abs(small - np.array([255, 0, 0])[:, None, None]).max() <= 1
