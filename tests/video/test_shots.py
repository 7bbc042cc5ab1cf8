"""Videos in a real library: the door, shots as items, key frames, pooling, merging and splitting."""

from io import BytesIO

import av
import numpy as np
import pytest
from django.conf import settings
from django.core.files.storage import default_storage
from PIL import Image
from safetensors.numpy import load

from catalog.curation.edits import Edit
from catalog.curation.operations import edit_item, revert
from catalog.curation.writing import apply_edits, read_values
from catalog.errors import Conflict, Unreadable
from catalog.images.names import SIZES
from catalog.ingest.content import looks_like_media
from catalog.models import Collection, Item, Original, Stage, State, Still, Video
from catalog.models.keywords import add_keywords
from catalog.video.reel import Reel, Span
from catalog.video.shots import ShotError, merge, split_at
from catalog.video.times import parse_time, player_time
from features import describing
from features.extractors.base import Extractor, Pooling
from features.models import Feature
from features.video import pending
from features.video.pending import cut_pending
from tests.library import encoded
from tests.video.clips import HEIGHT, WIDTH, encode, lit, shot, three_shots


def add_video(library, frames=None, name="film.mp4", content=None, **options):
    item = library.add(content or encode(frames or three_shots()), name, **options)
    cut_pending(workers=1)
    return Video.objects.get(original=item.original)


def shots_of(video):
    return list(video.original.items.order_by("shot_start"))


def spans_of(video):
    return [(round(each.shot_start, 3), round(each.shot_duration, 3)) for each in shots_of(video)]


def shows(library, url, expected):
    picture = np.array(Image.open(BytesIO(library.client.get(url).getvalue())))
    return np.abs(picture.astype(int) - expected).mean() < 6


def stored_files():
    return sorted(path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())


def test_each_shot_is_an_item_with_the_videos_name_and_words(library):
    films = Collection.objects.create(name="Films")
    add_video(library, title="Three scenes", keywords=["harbour"], collection=films)
    items = sorted(
        library.client.get("/api/v1/items/").json()["results"], key=lambda item: item["shot"]["start"]
    )
    assert [item["shot"] for item in items] == [
        pytest.approx({"start": start, "duration": 1}) for start in range(3)
    ]
    for item in items:
        assert (item["name"], item["title"], item["keywords"]) == ("film.mp4", "Three scenes", ["harbour"])
        assert (item["width"], item["height"]) == (WIDTH, HEIGHT)
    assert films.items.count() == 3


def test_the_thumbnail_is_the_middle_frame(library):
    frames = shot("astronaut", speed=4) + shot("coffee", speed=4)
    first, second = shots_of(add_video(library, frames))
    assert shows(library, first.thumbnail_url, frames[12])
    assert shows(library, second.thumbnail_url, frames[37])


def test_a_long_shot_gets_more_key_frames_only_if_it_shows_more(library):
    moving, resting = shots_of(
        add_video(library, shot("astronaut", 175, speed=1) + shot("coffee", 175, speed=0))
    )
    assert [still.time for still in moving.stills.all()] == pytest.approx([7 / 2, 7 / 6, 35 / 6])
    assert [still.time for still in resting.stills.all()] == pytest.approx([10.5])


def test_a_shot_that_ends_in_long_black_is_not_shown_black(library):
    frames = shot("astronaut", 50, speed=0)
    (only,) = shots_of(add_video(library, frames + lit(frames * 3, 0)))
    assert only.stills.count() == 1
    assert shows(library, only.thumbnail_url, frames[0])


def test_features_are_gathered_over_all_frames(library, monkeypatch):
    def brightness(picture):
        return {"level": np.array([picture.rgb.mean()], np.float32)}

    extractors = [
        Extractor("pooled", 1, brightness, Pooling(64, brightness)),
        Extractor("single", 1, brightness),
    ]
    for listing in ("all_extractors", "indexed_extractors"):
        monkeypatch.setattr(describing, listing, lambda: extractors)
    monkeypatch.setattr(describing, "warm_up", lambda: None)
    frames = shot("coffee", speed=0)
    frames = lit(frames[:8], 0.3) + frames[8:]
    video = add_video(library, shot("rocket") + frames + shot("chelsea"))
    describing.describe_pending(workers=1)
    features = Feature.objects.filter(still__item=shots_of(video)[1])
    levels = {feature.extractor: load(bytes(feature.arrays))["level"][0] for feature in features}
    assert levels == pytest.approx({"pooled": np.mean(frames), "single": np.mean(frames[12])}, abs=2)


@pytest.mark.parametrize(("form", "codec"), [("mp4", "libx264"), ("matroska", "libx264"), ("webm", "libvpx")])
def test_seeking_finds_the_frames_that_reading_through_does(form, codec):
    content = encode(
        three_shots(), form, codec, prepare=lambda track: setattr(track.codec_context, "gop_size", 12)
    )
    times = [frame.time for frame in Reel(BytesIO(content)).frames()]
    for index, time in enumerate(times):
        reel = Reel(BytesIO(content))
        assert reel.frame_at(time).time == reel.frame_at(time + 0.03).time == time
        assert [frame.time for frame in reel.frames_in(Span(time, time + 0.12))] == times[index : index + 3]


def test_an_edit_to_any_shot_applies_to_all(library):
    video = add_video(library, keywords=["harbour"])
    other = add_video(library, shot("rocket"), "other.mp4")
    first, second, third = shots_of(video)
    second.title, second.date = "New title", "1931"
    second.save()
    add_keywords(third, {"crane": 0.5})
    first.item_keywords.filter(keyword__text="harbour").delete()
    Collection.objects.create(name="Films").items.add(third)
    for each in shots_of(video):
        assert (each.title, each.earliest // 10_000) == ("New title", 1931)
        assert list(each.item_keywords.values_list("keyword__text", "weight")) == [("crane", 0.5)]
        assert each.collections.get().name == "Films"
    Item.objects.filter(pk=third.pk).update(state=State.WITHDRAWN)
    assert library.ids({"type": "filter", "media": "video"}) == [shots_of(other)[0].pk]


def test_an_edit_made_before_cutting_reaches_the_shots(library):
    item = library.add(encode(three_shots()), "film.mp4")
    Item.objects.filter(pk=item.pk).update(state=State.WITHDRAWN)
    cut_pending(workers=1)
    assert list(Item.objects.values_list("state", flat=True)) == [State.WITHDRAWN] * 3


def test_merging_and_splitting(library):
    frames = shot("astronaut", speed=4) + shot("coffee", speed=4) + shot("chelsea", speed=4)
    video = add_video(library, frames, keywords=["harbour"])
    before = stored_files()
    merged = merge(shots_of(video)[1:])
    assert spans_of(video) == [(0, 1), (1, 2)]
    assert shows(library, merged.thumbnail_url, frames[50])
    new = split_at(video, 2.03)
    assert spans_of(video) == [(0, 1), (1, 1), (2, 1)]
    assert shows(library, new.thumbnail_url, frames[62])
    assert new.keywords.get().text == "harbour"
    assert Video.objects.get().stage == Stage.EDITED
    cut_pending(workers=1)
    assert Video.objects.get().stage == Stage.READY
    assert stored_files() == before


def test_different_edits_to_the_shots_of_one_video_all_count(library):
    first, second, third = (each.pk for each in shots_of(add_video(library, keywords=["old"])))
    edits = {
        first: Edit({"state": State.WITHDRAWN.value}, add_keywords={"boat": 1.0}),
        second: Edit({"title": "Harbour"}, add_keywords={"gull": 1.0}, remove_keywords=["old"]),
    }
    apply_edits(edits, None)
    for values in read_values([first, second, third]).values():
        assert (values.fields["state"], values.fields["title"]) == (State.WITHDRAWN, "Harbour")
        assert set(values.keywords) == {"boat", "gull"}
    with pytest.raises(Conflict, match="share one title"):
        apply_edits({first: Edit({"title": "Dawn"}), third: Edit({"title": "Dusk"})}, None)


def test_merging_keeps_the_history_of_every_shot(library):
    video = add_video(library, title="Before")
    edit_item(shots_of(video)[2], {"title": "After"}, None)
    revert(merge(shots_of(video)).revisions.get(), None)
    assert [each.title for each in shots_of(video)] == ["Before"]


def test_what_cannot_be_merged_or_split_is_refused(library):
    video = add_video(library)
    first, second, third = shots_of(video)
    (foreign,) = shots_of(add_video(library, shot("rocket"), "other.mp4"))
    uncut = library.add(encode(shot("coffee")), "uncut.mp4").original.video
    for attempt, message in [
        (lambda: merge([first]), "two or more"),
        (lambda: merge([first, foreign]), "of one video"),
        (lambda: merge([first, third]), "follow one another"),
        (lambda: split_at(video, 1.02), "begins with that frame"),
        (lambda: split_at(video, 3.5), "No shot"),
        (lambda: split_at(uncut, 0.5), "has been cut"),
    ]:
        with pytest.raises(ShotError, match=message):
            attempt()
    split_at(video, 1.5)
    with pytest.raises(ShotError, match="meanwhile"):
        merge([first, second])
    assert spans_of(video) == [(0, 1), (1, 0.48), (1.48, 0.52), (2, 1)]


def test_a_shot_edited_while_its_key_frames_are_chosen_gets_others(library):
    video = add_video(library)
    merge(shots_of(video)[:2])
    (job,) = pending._jobs([video.pk])
    outcome = pending.work_on(job)
    split_at(video, 0.4)
    pending._record(job, outcome)
    assert spans_of(video) == [(0, 0.4), (0.4, 1.6), (2, 1)]
    cut_pending(workers=1)
    assert Video.objects.get().stage == Stage.READY
    assert len(stored_files()) == 1 + len(SIZES) * Still.objects.count()


def test_a_deleted_video_leaves_no_files(library):
    video = add_video(library, name="film.avi", content=encode(three_shots(), "avi", "mpeg4"))
    assert default_storage.exists(video.rendition.name)
    Item.objects.all().delete()
    assert (stored_files(), Original.objects.count()) == ([], 0)


def test_a_video_deleted_while_it_is_cut_leaves_no_files(library):
    item = library.add(encode(three_shots(), "avi", "mpeg4"), "film.avi")
    (job,) = pending._jobs([item.original_id])
    outcome = pending.work_on(job)
    item.delete()
    pending._record(job, outcome)
    assert stored_files() == []


def test_a_video_that_cannot_be_cut_is_set_aside_with_the_reason(library):
    item = library.add(encode(three_shots()), "film.mp4")
    default_storage.save(item.original.file.name, BytesIO(b"overwritten"))
    cut_pending(workers=1)
    video = Video.objects.get()
    assert video.stage == Stage.SET_ASIDE
    assert "not an MP4" in video.failure


def test_the_door_goes_by_content(library, tmp_path):
    content = encode(shot("coffee"), "webm", "libvpx", tags={"title": "Breakfast"})
    item = library.add(content, "download")
    assert (item.original.mime_type, item.title, item.shot_start) == ("video/webm", "Breakfast", 0)
    assert looks_like_media(tmp_path / "download")
    assert library.add(encoded(shot("coffee")[0]), "picture.mp4").shot_start is None
    for name in ("song.m4a", "song.mp4"):
        with pytest.raises(Unreadable, match="sound but no picture"):
            library.add(encode([], sound="aac"), name)
    assert not looks_like_media(tmp_path / "song.m4a")


def test_ingest_keeps_what_decodes_of_a_truncated_file_and_says_so(library, cbird, tmp_path):
    content = encode(three_shots() + shot("rocket", 50), "matroska")
    with av.open(BytesIO(content)) as container:
        end = [packet.pos for packet in container.demux(video=0)][65]
    (tmp_path / "half.mkv").write_bytes(content[:end])
    result = cbird("ingest", tmp_path / "half.mkv", "--workers", 1)
    assert result.returncode == 1
    assert "half.mkv: it is cut short" in result.stderr
    assert len(library.ids({"type": "filter", "media": "video"})) == 3


def test_the_player_is_sent_the_ranges_it_asks_for(library, monkeypatch):
    content = encode(three_shots())
    size, url = len(content), f"/items/{shots_of(add_video(library, content=content))[1].pk}/video"
    whole = library.client.get(url)
    assert (whole.status_code, whole["Content-Type"], whole.getvalue()) == (200, "video/mp4", content)
    monkeypatch.setattr("catalog.video.views.LONGEST_RANGE", 1000)
    for asked, first, last in [
        ("0-0", 0, 0),
        ("10-19", 10, 19),
        ("-5", size - 5, size - 1),
        (f"{size - 3}-{size + 9}", size - 3, size - 1),
        ("7-", 7, 1006),
    ]:
        part = library.client.get(url, headers={"Range": f"bytes={asked}"})
        assert (part.status_code, part["Content-Range"]) == (206, f"bytes {first}-{last}/{size}")
        assert part.content == content[first : last + 1]
    for headers, status in [
        ({"Range": f"bytes={size}-"}, 416),
        ({"Range": "bytes=a-b"}, 200),
        ({"Range": "bytes=0-1", "If-Range": '"other"'}, 200),
        ({"If-None-Match": whole["ETag"]}, 304),
    ]:
        assert library.client.get(url, headers=headers).status_code == status


def test_only_librarians_can_play_an_unpublished_video(library, admin_client):
    url = f"/items/{shots_of(add_video(library, state=State.REVIEW))[1].pk}/video"
    assert library.client.get(url).status_code == 404
    assert admin_client.get(url).status_code == 200
    assert library.client.get(f"/items/{library.add().pk}/video").status_code == 404


@pytest.mark.parametrize(("seconds", "text"), [(0, "0:00.00"), (59.999, "0:59.99"), (3723.29, "1:02:03.29")])
def test_times_are_written_and_read_as_players_do(seconds, text):
    assert player_time(seconds, 2) == text
    assert parse_time(text) == pytest.approx(seconds, abs=0.01)
    assert parse_time("nan") is parse_time("-1") is None
