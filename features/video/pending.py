"""Cuts the videos that are waiting, and chooses key frames for shots that were merged or split."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import F, Max, QuerySet

from catalog.errors import Unreadable
from catalog.images.names import delete_renditions
from catalog.locks import Timeout, library_lock
from catalog.models import Still
from catalog.models.changes import editing
from catalog.models.videos import Stage, Video
from catalog.processes import run_apart
from catalog.storage import hashed_name
from catalog.video.reel import Span
from catalog.video.rendition import playable_type, write_rendition
from catalog.video.shots import divide, shots_lacking_key_frames, span_of
from catalog.video.stills import StoredFrame, open_stored
from features.models import MAX_TRIES
from features.video.cutting import find_shots
from features.video.key_frames import store_key_frames

# A video is given ten minutes, and a second more for every so many of its bytes.
LEAST_SECONDS = 600
SLOWEST_BYTES_A_SECOND = 10_000


@dataclass(frozen=True)
class Job:
    """`shots` are those that lack key frames, or None if the video has yet to be cut."""

    video_id: int
    sha256: str
    file_name: str
    shots: list[Span] | None


@dataclass(frozen=True)
class Outcome:
    """`fields` are new values for the video's row."""

    key_frames: dict[Span, list[StoredFrame]]
    fields: dict[str, str]


def pending_videos() -> QuerySet[Video]:
    return Video.objects.filter(stage__in=(Stage.UNCUT, Stage.EDITED))


def cut_pending(
    workers: int, progress: Callable[[int, int], None] = lambda done, total: None, *, wait: bool = True
) -> None:
    """Return when no video is pending. If another process is at it, wait for that one, or leave it to it."""
    with suppress(Timeout), library_lock("cutting", wait):
        done = 0
        while ids := list(pending_videos().order_by("original__size").values_list("pk", flat=True)):
            total = done + len(ids)
            progress(done, total)
            largest = pending_videos().aggregate(size=Max("original__size"))["size"] or 0
            timeout = LEAST_SECONDS + largest / SLOWEST_BYTES_A_SECOND
            for job, outcome in run_apart(work_on, _jobs(ids), workers, timeout):
                if isinstance(outcome, Unreadable):
                    _record_failure(job, str(outcome))
                else:
                    _record(job, outcome)
                done += 1
                progress(done, total)


def _jobs(ids: list[int]) -> Iterator[Job]:
    for video_id in ids:
        if video := pending_videos().filter(pk=video_id).select_related("original").first():
            shots = list(map(span_of, shots_lacking_key_frames(video))) if video.playable_type else None
            yield Job(video.pk, video.original.sha256, video.playable_name, shots)


def work_on(job: Job) -> Outcome:
    """All the decoding, in a process that has no database."""
    shots, name, fields = job.shots, job.file_name, {}
    if shots is None:
        with open_stored(name) as file:
            cutting = find_shots(file)
        shots = cutting.shots
        fields = {"damage": cutting.damage, **_make_playable(job, damaged=bool(cutting.damage))}
    with open_stored(fields.get("rendition") or name) as file:
        return Outcome(dict(zip(shots, store_key_frames(file, job.sha256, shots), strict=True)), fields)


def _make_playable(job: Job, *, damaged: bool) -> dict[str, str]:
    with open_stored(job.file_name) as file:
        if not damaged and (media_type := playable_type(file)):
            return {"playable_type": media_type}
    # Beside the library, because the system's temporary folder may be small or in memory.
    with tempfile.TemporaryDirectory(prefix=".rendition-", dir=settings.CBIRD_HOME) as folder:
        path = Path(folder, "rendition")
        media_type = write_rendition(partial(open_stored, job.file_name), path, damaged=damaged)
        with path.open("rb") as made:
            name = hashed_name("renditions", job.sha256, f"-playable.{media_type.removeprefix('video/')}")
            return {"playable_type": media_type, "rendition": default_storage.save(name, File(made))}


def _record(job: Job, outcome: Outcome) -> None:
    """Librarians may have edited or deleted the video meanwhile, so only what still applies is recorded."""
    with editing():
        video = Video.objects.select_for_update().filter(pk=job.video_id).first()
        if video is not None:
            lacking = shots_lacking_key_frames(video)
            if job.shots is None and not video.playable_type and lacking:
                divide(lacking[0], list(outcome.key_frames.items()))
            elif job.shots is not None:
                for shot in lacking:
                    if frames := outcome.key_frames.get(span_of(shot)):
                        divide(shot, [(span_of(shot), frames)])
            stage = Stage.EDITED if shots_lacking_key_frames(video) else Stage.READY
            Video.objects.filter(pk=video.pk).update(stage=stage, failure="", tries=0, **outcome.fields)
    used = set(Still.objects.filter(item__original__sha256=job.sha256).values_list("key", flat=True))
    for key in {frame.key for frames in outcome.key_frames.values() for frame in frames} - used:
        delete_renditions(key)
    if video is None and "rendition" in outcome.fields:
        default_storage.delete(outcome.fields["rendition"])


def _record_failure(job: Job, cause: str) -> None:
    video = Video.objects.filter(pk=job.video_id)
    video.update(tries=F("tries") + 1, failure=cause)
    video.filter(tries__gte=MAX_TRIES).update(stage=Stage.SET_ASIDE)
