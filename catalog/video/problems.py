"""What went wrong with videos after the door let them in."""

from collections.abc import Collection

from catalog.models import Video


def video_problems(originals: Collection[int]) -> list[str]:
    """A sentence for each of these originals that is a video and could not be read in full."""
    sentences = []
    for video in Video.objects.exclude(damage="", failure="").order_by("pk"):
        if video.pk in originals and (source := video.original.sources.order_by("pk").last()):
            verb = "cut" if video.failure else "read all of"
            sentences.append(f"Could not {verb} {source.location}: {video.problem}")
    return sentences
