class Unreadable(Exception):
    """A file cannot be used. The message gives the cause, in words for the person who brought it."""


class TakenDown(Unreadable):
    """A librarian took this file down, so it may not come back. That is no fault in the file."""


class Refusal(Exception):
    """What was asked cannot be done as it stands. The message says why, in words for the person who asked."""


class BadSheet(Refusal):
    """A spreadsheet cannot be used."""


class Conflict(Refusal):
    """Someone else has changed a record since it was read. `current` holds the fields in dispute, as they are now."""

    def __init__(self, message: str, current: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.current = current or {}
        self.item_id: int | None = None
