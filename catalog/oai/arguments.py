"""What a harvester may ask (OAI-PMH 2.0, sections 3.3 to 3.6 and 4)."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from django.http import QueryDict

from catalog.feed import EPOCH, Cursor

PREFIX = "oai_dc"
TOKEN = "resumptionToken"

# Each verb's required and optional arguments.
_LISTING = ({"metadataPrefix"}, {"from", "until", "set", TOKEN})
_VERBS: dict[str, tuple[set[str], set[str]]] = {
    "Identify": (set(), set()),
    "ListMetadataFormats": (set(), {"identifier"}),
    "ListSets": (set(), {TOKEN}),
    "GetRecord": ({"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": _LISTING,
    "ListRecords": _LISTING,
}
# Arguments are echoed in the answer, where the protocol's schema allows only these forms.
_NAME = r"[A-Za-z0-9\-_.!~*'()]+"
_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?"
_FORMS = {
    "metadataPrefix": _NAME,
    "set": f"{_NAME}(:{_NAME})*",
    "from": _DATE,
    "until": _DATE,
    "identifier": r"[A-Za-z0-9\-_.!~*'();/?:@&=+$,%]+",
    TOKEN: "(?s).*",
}


class ProtocolError(Exception):
    def __init__(self, code: str, cause: str) -> None:
        super().__init__(code, cause)
        self.code, self.cause = code, cause


def checked(query: QueryDict) -> dict[str, str]:
    """The arguments, if they are those that their verb takes."""
    if len(query.getlist("verb")) != 1 or query["verb"] not in _VERBS:
        raise ProtocolError("badVerb", f"Give one verb: {', '.join(_VERBS)}.")
    arguments = {name: values[0] for name, values in query.lists()}
    required, optional = _VERBS[arguments["verb"]]
    given = set(arguments) - {"verb"}
    for name in sorted(given):
        if name not in required | optional:
            raise ProtocolError("badArgument", f"{arguments['verb']} does not take {name[:100]!r}.")
        if len(query.getlist(name)) > 1:
            raise ProtocolError("badArgument", f"{name} is given twice.")
        if not re.fullmatch(_FORMS[name], arguments[name]):
            raise ProtocolError("badArgument", f"{name} is not well formed.")
    if TOKEN in given and len(given) > 1:
        raise ProtocolError("badArgument", f"{TOKEN} takes no other argument beside it.")
    if TOKEN not in given and (missing := required - given):
        raise ProtocolError("badArgument", f"{min(missing)} is missing.")
    return arguments


def check_format(arguments: dict[str, str]) -> None:
    if arguments["metadataPrefix"] != PREFIX:
        raise ProtocolError("cannotDisseminateFormat", f"The only format is {PREFIX}.")


@dataclass(frozen=True)
class Selection:
    """What is left of a list: the entries of a collection's feed from `after` up to `before`.

    Its token says all of that, so the server keeps nothing and a token never expires.
    """

    after: Cursor
    before: datetime | None
    collection: int | None

    @property
    def token(self) -> str:
        return f"{self.after}.{Cursor(self.before) if self.before else ''}.{self.collection or ''}"

    @classmethod
    def of(cls, arguments: dict[str, str]) -> "Selection":
        if TOKEN in arguments:
            return cls._resumed(arguments[TOKEN])
        start, end = arguments.get("from"), arguments.get("until")
        if start and end and (len(start) != len(end) or start > end):
            raise ProtocolError("badArgument", "from must not be later than until, and must be as precise.")
        after = Cursor.since(_moment(start)) if start else Cursor()
        before = None
        if end:
            last = min(_moment(end), datetime(5000, 1, 1, tzinfo=UTC))
            before = max(last + (timedelta(seconds=1) if "T" in end else timedelta(days=1)), EPOCH)
        check_format(arguments)
        if "set" in arguments and not re.fullmatch("[1-9][0-9]{0,17}", arguments["set"]):
            raise ProtocolError("noRecordsMatch", "There is no such set.")
        return cls(after, before, int(arguments["set"]) if "set" in arguments else None)

    @classmethod
    def _resumed(cls, token: str) -> "Selection":
        found = re.fullmatch(r"([0-9-]+)\.([0-9-]*)\.([0-9]{0,18})", token)
        after, before = map(Cursor.parse, found.group(1, 2)) if found else (None, None)
        if not found or not after or (found[2] and not before):
            raise ProtocolError("badResumptionToken", "This repository gave no such token.")
        return cls(after, before.changed if before else None, int(found[3]) if found[3] else None)


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=UTC)
    except ValueError:
        raise ProtocolError("badArgument", f"There is no such time as {text}.") from None
