"""An edit is what someone asks for; a difference is what it comes to for one record. Neither touches the database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from dataclasses import replace as replaced
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from catalog.errors import Conflict
from catalog.models import Item, State
from catalog.models.collections import COLLECTION_NAME_LENGTH
from catalog.models.keywords import keyword_key
from catalog.models.thesaurus import TERM_LENGTH
from catalog.records import FIELD_LENGTH, FIELDS, clean_field, clean_name, web_link

TEXT_FIELDS = (*FIELDS, "state")
# An identifier is indexed, and PostgreSQL indexes no more than 2,700 bytes.
_SHORTER_FIELDS = {"source_url": 4000, "page_url": 4000, "identifier": 600}


@dataclass(frozen=True)
class Values:
    """All that can be edited of an item. Keywords have their weights, and collections (by name) their ids."""

    fields: dict[str, str]
    keywords: dict[str, float] = field(default_factory=dict)
    collections: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Difference:
    """The fields that change, before and after. Under "keywords" and "collections", those that go and come."""

    before: dict[str, Any]
    after: dict[str, Any]

    def __bool__(self) -> bool:
        return bool(self.before or self.after)

    def __or__(self, other: "Difference") -> "Difference":
        """Both changes to one record. Where they give a field different texts, the other's counts."""
        return Difference(_united(self.before, other.before), _united(self.after, other.after))

    def as_edit(self) -> "Edit":
        """The edit that makes this difference, so long as the fields still hold what they held."""
        return Edit(
            fields={name: self.after[name] for name in TEXT_FIELDS if name in self.after},
            expected={name: self.before[name] for name in TEXT_FIELDS if name in self.before},
            add_keywords=self.after.get("keywords", {}),
            remove_keywords=list(self.before.get("keywords", {})),
            add_collections=self.after.get("collections", {}),
            remove_collections=self.before.get("collections", {}),
        )


@dataclass(frozen=True)
class Edit:
    """`expected` is what its author saw in the fields. Those named in `replace` lose all that is not added.

    Collections map names to ids. One without an id is found by its name, and made if need be.
    """

    fields: Mapping[str, str] = field(default_factory=dict)
    expected: Mapping[str, str] = field(default_factory=dict)
    add_keywords: Mapping[str, float] = field(default_factory=dict)
    remove_keywords: Sequence[str] = ()
    add_collections: Mapping[str, int | None] = field(default_factory=dict)
    remove_collections: Mapping[str, int | None] = field(default_factory=dict)
    replace: Sequence[str] = ()

    def difference(self, values: Values) -> Difference:
        """What this edit would change, or Conflict if that would overwrite what its author has not seen."""
        after: dict[str, Any] = {
            name: text for name, text in self.fields.items() if text != values.fields[name]
        }
        before: dict[str, Any] = {name: values.fields[name] for name in after}
        if disputed := {name: now for name, now in before.items() if self.expected.get(name, now) != now}:
            names = ", ".join(field_label(name).lower() for name in disputed)
            raise Conflict(_("Someone has changed the %s in the meantime.") % names, disputed)
        for name, (going, coming) in (
            ("keywords", self._keywords(values.keywords)),
            ("collections", self._collections(values.collections)),
        ):
            if going:
                before[name] = going
            if coming:
                after[name] = coming
        return Difference(before, after)

    def respelled(self, rulings: Mapping[str, str | None]) -> "Edit":
        """With the keywords that librarians have merged or banned dealt with as `keyword_rulings` says."""
        if not (rulings and self.add_keywords):
            return self
        ruled = {rulings.get(keyword_key(text), text): weight for text, weight in self.add_keywords.items()}
        return replaced(self, add_keywords={text: weight for text, weight in ruled.items() if text})

    def _keywords(self, held: dict[str, float]) -> tuple[dict[str, Any], dict[str, Any]]:
        if not (self.add_keywords or self.remove_keywords or self.replace):
            return {}, {}
        texts = {keyword_key(text): text for text in held}
        wanted = {keyword_key(text): text for text in self.add_keywords}
        unwanted = texts.keys() if "keywords" in self.replace else set(map(keyword_key, self.remove_keywords))
        going = {text: held[text] for key, text in texts.items() if key in unwanted and key not in wanted}
        return going, {text: self.add_keywords[text] for key, text in wanted.items() if key not in texts}

    def _collections(self, held: dict[str, int]) -> tuple[dict[str, Any], dict[str, Any]]:
        def among(name: str, pk: int | None, others: Mapping[str, int | None]) -> bool:
            return (pk is not None and pk in others.values()) or name.casefold() in map(str.casefold, others)

        going = {
            name: pk
            for name, pk in held.items()
            if ("collections" in self.replace or among(name, pk, self.remove_collections))
            and not among(name, pk, self.add_collections)
        }
        return going, {name: pk for name, pk in self.add_collections.items() if not among(name, pk, held)}


def _united(these: dict[str, Any], those: dict[str, Any]) -> dict[str, Any]:
    lists = (these.keys() & those.keys()).difference(TEXT_FIELDS)
    return these | those | {name: these[name] | those[name] for name in lists}


def field_label(name: str) -> str:
    label = str(Item._meta.get_field(name).verbose_name)  # type: ignore[union-attr]
    return label[0].upper() + label[1:]


def checked_field(name: str, text: str) -> str:
    """The text as it would be stored, or a ValidationError that names the field."""
    if name not in TEXT_FIELDS:
        raise ValidationError({name: _("There is no such field.")})
    _check_length(name, text, _SHORTER_FIELDS.get(name, FIELD_LENGTH))
    text = clean_field(name, text)
    if name == "state":
        for state in State:
            if text.casefold() in (state.value, str(state.label).casefold()):
                return state.value
        raise ValidationError({name: _("“%s” is not review, published or withdrawn.") % text})
    if text and name.endswith("_url") and not web_link(text):
        raise ValidationError(
            {name: _("“%s” is not an address that starts with http:// or https://.") % text}
        )
    return text


def checked_names(name: str, texts: Sequence[str]) -> list[str]:
    """Keywords or names of collections as they would be stored, or a ValidationError that names the field."""
    cleaned = list(filter(None, map(clean_name, texts)))
    for text in cleaned:
        _check_length(name, text, TERM_LENGTH if name == "keywords" else COLLECTION_NAME_LENGTH)
    return cleaned


def _check_length(name: str, text: str, limit: int) -> None:
    if len(text) > limit:
        message = _("“%(start)s…” is longer than %(limit)d characters.")
        raise ValidationError({name: message % {"start": text[:30], "limit": limit}})
