"""Changing where a video's shots begin and end."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from django.utils.translation import gettext as _

from catalog.models import Item, Revision, Still
from catalog.models.changes import editing
from catalog.models.videos import Stage, Video
from catalog.video.reel import INSTANT, Reel, Span
from catalog.video.sharing import share_record, shared_fields
from catalog.video.stills import StoredFrame, key_frame_prefix, open_stored, store_stand_in


class ShotError(ValueError):
    """Shots cannot be merged or split as asked. The message tells the librarian why."""


def span_of(shot: Item) -> Span:
    start = shot.shot_start or 0.0
    return Span(start, start + (shot.shot_duration or 0.0))


def shots_lacking_key_frames(video: Video) -> list[Item]:
    shots = video.original.items.order_by("shot_start")
    keys = dict(Still.objects.filter(item__in=shots, position=0).values_list("item", "key"))
    sha256 = video.original.sha256
    return [
        shot
        for shot in shots
        if not keys.get(shot.pk, "").startswith(key_frame_prefix(sha256, span_of(shot)))
    ]


def divide(shot: Item, parts: Sequence[tuple[Span, Sequence[StoredFrame]]]) -> list[Item]:
    """Give the shot the first span and its stills, and make a new shot of each of the others."""
    with editing():
        shots = [shot, *(Item(**shared_fields(shot)) for _ in parts[1:])]
        shot.stills.all().delete()
        for part, (span, frames) in zip(shots, parts, strict=True):
            part.shot_start, part.shot_duration = span.start, span.duration
            part.save()
            Still.objects.bulk_create(
                Still(item=part, position=position, key=frame.key, time=frame.time)
                for position, frame in enumerate(frames)
            )
        if len(shots) > 1:
            share_record(shot)
    return shots


def split_at(video: Video, time: float) -> Item:
    """Begin a new shot with the frame that is shown at that time, and return it."""
    shot = video.original.items.filter(shot_start__lte=time + INSTANT).order_by("shot_start").last()
    if shot is None or time >= span_of(shot).end:
        raise ShotError(_("No shot of this video is playing at that time."))
    video, whole = _editable_video(shot), span_of(shot)
    with open_stored(video.playable_name) as file:
        first, chosen = Reel(file).frame_at(whole.start).time, Reel(file).frame_at(time).time
    if chosen <= first:
        raise ShotError(_("A shot begins with that frame already."))
    return _replace([shot], video, [Span(whole.start, chosen), Span(chosen, whole.end)])[1]


def merge(shots: Iterable[Item]) -> Item:
    """Join shots that follow one another into the first of them."""
    shots = sorted(shots, key=lambda shot: span_of(shot).start)
    if len(shots) < 2 or len({shot.original_id for shot in shots}) > 1:
        raise ShotError(_("Choose two or more shots of one video."))
    video, whole = _editable_video(shots[0]), Span(span_of(shots[0]).start, span_of(shots[-1]).end)
    if any(span_of(later).start - span_of(earlier).end > INSTANT for earlier, later in pairwise(shots)):
        raise ShotError(_("Only shots that follow one another can be merged."))
    return _replace(shots, video, [whole])[0]


def _editable_video(shot: Item) -> Video:
    video = Video.objects.filter(original=shot.original_id).exclude(playable_type="").first()
    if video is None:
        raise ShotError(_("Only the shots of a video that has been cut can be merged or split."))
    return video


def _replace(shots: list[Item], video: Video, spans: list[Span]) -> list[Item]:
    with open_stored(video.playable_name) as file:
        parts = [(span, [store_stand_in(file, video.original.sha256, span.middle)]) for span in spans]
    with editing():
        now = list(Item.objects.filter(pk__in=[shot.pk for shot in shots]).order_by("shot_start"))
        if list(map(span_of, now)) != list(map(span_of, shots)):
            raise ShotError(_("Someone has changed these shots meanwhile. Look at them again."))
        Revision.objects.filter(item__in=now[1:]).update(item=now[0])  # they are of the whole video's record
        Item.objects.filter(pk__in=[shot.pk for shot in now[1:]]).delete()
        Video.objects.filter(pk=video.pk).update(stage=Stage.EDITED, tries=0, failure="")
        return divide(now[0], parts)
