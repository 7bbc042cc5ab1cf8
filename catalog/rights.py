"""Rights statements. Those of Creative Commons and RightsStatements.org are stored as their URIs."""

import re

from django.db.models import Q

_CC = "http://creativecommons.org"
_LICENSES = ("by", "by-sa", "by-nd", "by-nc", "by-nc-sa", "by-nc-nd")
_VOCABULARY = {
    "InC": "In Copyright",
    "InC-OW-EU": "In Copyright - EU Orphan Work",
    "InC-EDU": "In Copyright - Educational Use Permitted",
    "InC-NC": "In Copyright - Non-Commercial Use Permitted",
    "InC-RUU": "In Copyright - Rights-holder(s) Unlocatable or Unidentifiable",
    "NoC-CR": "No Copyright - Contractual Restrictions",
    "NoC-NC": "No Copyright - Non-Commercial Use Only",
    "NoC-OKLR": "No Copyright - Other Known Legal Restrictions",
    "NoC-US": "No Copyright - United States",
    "CNE": "Copyright Not Evaluated",
    "UND": "Copyright Undetermined",
    "NKC": "No Known Copyright",
}


def _licenses(*versions: str) -> dict[str, str]:
    return {
        f"{_CC}/licenses/{code}/{version}/": f"CC {code.upper()} {version}"
        for version in versions
        for code in _LICENSES
    }


# Each URI with its label. They are spelled with http, as IIIF requires.
CURRENT = {
    f"{_CC}/publicdomain/zero/1.0/": "CC0 1.0",
    f"{_CC}/publicdomain/mark/1.0/": "Public Domain Mark 1.0",
    **_licenses("4.0"),
    **{f"http://rightsstatements.org/vocab/{code}/1.0/": name for code, name in _VOCABULARY.items()},
}
STATEMENTS = CURRENT | _licenses("3.0", "2.5", "2.0")


def _spelling(text: str) -> str:
    text = re.sub(r"^https?://(www\.)?|/(deed|legalcode)[\w.-]*$|\?language=\w+$", "", text.lower())
    return re.sub(r"[\W_]+", "", text.replace(".org/page/", ".org/vocab/"))


_URIS = {_spelling(text): uri for uri, name in STATEMENTS.items() for text in (uri, name)} | {
    "cc0": f"{_CC}/publicdomain/zero/1.0/",
    "publicdomainmark": f"{_CC}/publicdomain/mark/1.0/",
}


def canonical(text: str) -> str:
    """The URI of the statement that a text names ("CC BY 4.0", or a link to its deed), or else the text."""
    return _URIS.get(_spelling(text), text) if text else text


def label(text: str) -> str:
    return STATEMENTS.get(text, text)


def condition(text: str) -> Q:
    """Items whose rights, as stored or as labelled, hold this text."""
    labelled = [uri for uri, name in STATEMENTS.items() if text.casefold() in name.casefold()]
    return Q(rights__icontains=text) | Q(rights__in=[canonical(text), *labelled])
