"""What pages need to show a video."""

from typing import Any

from django import template

from catalog.models import Item
from catalog.models.videos import Video
from catalog.video.times import player_time

register = template.Library()
register.filter(player_time)

# Browsers round a time to their own clock, and may then show the frame before.
INTO_THE_FRAME = 0.004
# A feature film has thousands of shots. The strip shows this many on each side of the present one.
STRIP_REACH = 40


@register.filter
def seek_time(seconds: float | None) -> str:
    return f"{(seconds or 0) + INTO_THE_FRAME:.3f}"


@register.inclusion_tag("video/player.html")
def player(shot: Item, frame: str = "") -> dict[str, Any]:
    """A player that waits at the start of the shot, or at a later key frame if that is what matched."""
    still = next((each for each in shot.stills.exclude(position=0) if str(each.position) == frame), None)
    return {
        "shot": shot,
        "video": Video.objects.filter(original=shot.original_id).first(),
        "start": still.time if still else shot.shot_start,
        "poster": shot.still_url("preview", still.position if still else 0),
    }


@register.inclusion_tag("video/strip.html")
def strip(shot: Item) -> dict[str, Any]:
    shots = Item.objects.filter(original=shot.original_id).order_by("shot_start")
    number = shots.filter(shot_start__lt=shot.shot_start).count()
    first = max(number - STRIP_REACH, 0)
    return {
        "shot": shot,
        "number": number + 1,
        "count": shots.count(),
        "shots": shots[first : number + STRIP_REACH + 1],
    }
