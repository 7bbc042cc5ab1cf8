"""What a check reports."""

from collections.abc import Callable
from dataclasses import dataclass

from catalog.models import Item


@dataclass(frozen=True)
class Finding:
    """A difference. `repair` is None where only a person can help; it raises Unreadable if it cannot."""

    subject: str
    problem: str
    repair: Callable[[], object] | None = None

    def __str__(self) -> str:
        return f"{self.subject}: {self.problem}"


def item_label(item: Item) -> str:
    return f"item {item.pk} ({item.name})"
