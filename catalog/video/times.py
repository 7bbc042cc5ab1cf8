"""Times as a player writes them."""

import re

PLAYER_TIME = re.compile(r"(?:(?:([0-9]{1,3}):)?([0-9]{1,4}):)?([0-9]{1,6}(?:\.[0-9]{1,9})?)")


def player_time(seconds: float, decimals: int = 0) -> str:
    """0:07, or 1:02:03.50. Like a player, it rounds down."""
    whole, fraction = divmod(int(seconds * 10**decimals + 1e-6), 10**decimals)
    minutes, second = divmod(whole, 60)
    hours, minute = divmod(minutes, 60)
    text = f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}"
    return f"{text}.{fraction:0{decimals}}" if decimals else text


def parse_time(text: str) -> float | None:
    """Seconds, from 12.5, 2:03 or 1:02:03,5."""
    if not (match := PLAYER_TIME.fullmatch(text.strip().replace(",", "."))):
        return None
    hours, minutes, seconds = (float(part or 0) for part in match.groups())
    return 3600 * hours + 60 * minutes + seconds
