"""Reads what a visitor typed: words, "phrases", AND, OR, NOT and brackets.

A minus before a word, a phrase or a bracket is a NOT. NOT binds tightest, then AND (which neighbors imply), then OR.
Operators are in capitals. Every text means something: an unclosed quote or bracket ends with the text, and a stray
bracket or operator is ignored.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.utils.translation import gettext as _

from catalog.words import folding

MAX_OPEN_BRACKETS = 100
# Levels of AND and OR within each other. FTS5's parser has room for little more.
MAX_NESTING = 12
MAX_TOKENS = 300

_QUOTES = '"“”„«»「」'
_MINUS = re.compile(rf"(?<![^\s(])-(?=[^\W\d]|[({_QUOTES}])")  # -1200 is a year
_PIECE = re.compile(rf"[{_QUOTES}][^{_QUOTES}]*[{_QUOTES}]?|[()]|[^\s(){_QUOTES}]+")
_SYNTAX = frozenset({"AND", "OR", "NOT", "(", ")"})


class QueryTooLarge(ValueError):
    pass


@dataclass(frozen=True)
class Words:
    """Tokens that must stand side by side: one word, a "phrase", or Chinese characters."""

    typed: str
    tokens: tuple[str, ...]
    is_quoted: bool = False


@dataclass(frozen=True)
class All:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class AnyOf:
    parts: tuple["Query", ...]


@dataclass(frozen=True)
class Not:
    part: "Query"


Query = Words | All | AnyOf | Not


def parse(text: str) -> Query | None:
    """The query that a text stands for, or None if it has no words."""
    pieces = deque(_pieces(text))
    if sum(len(piece.tokens) for piece in pieces if isinstance(piece, Words)) > MAX_TOKENS:
        raise QueryTooLarge(_("A search takes at most %d words.") % MAX_TOKENS)
    query = _alternatives(pieces)
    if query and _nesting(query) > MAX_NESTING:
        raise QueryTooLarge(_("AND and OR may be nested at most %d deep.") % MAX_NESTING)
    return query


def is_plain(text: str) -> bool:
    """Whether a text uses no operator and no quotes."""
    return not any(piece in ("AND", "OR", "NOT") or piece[0] in _QUOTES for piece in _cut(text))


def _cut(text: str) -> Iterator[str]:
    for piece in _PIECE.finditer(text):
        if _MINUS.match(text, piece.start()):
            yield from ("NOT", piece[0])
        else:
            yield piece[0]


def _nesting(query: Query) -> int:
    if isinstance(query, Words):
        return 0
    return _nesting(query.part) if isinstance(query, Not) else 1 + max(map(_nesting, query.parts))


def phrase(parts: Sequence[Query]) -> Words | None:
    """The parts side by side, if they are all words."""
    words = [part for part in parts if isinstance(part, Words)]
    if len(words) < len(parts):
        return None
    return Words(" ".join(one.typed for one in words), tuple(token for one in words for token in one.tokens))


def _pieces(text: str) -> Iterator[str | Words]:
    depth = 0
    for piece in _cut(text):
        if piece not in _SYNTAX:
            if tokens := folding.tokens(piece):
                yield Words(piece.strip(_QUOTES), tuple(tokens), is_quoted=piece[0] in _QUOTES)
        elif piece != ")" or depth:
            depth += (piece == "(") - (piece == ")")
            if depth > MAX_OPEN_BRACKETS:
                raise QueryTooLarge(_("At most %d brackets may be open at once.") % MAX_OPEN_BRACKETS)
            yield piece


def _alternatives(pieces: deque[str | Words]) -> Query | None:
    """Reads up to the bracket that closes this level."""
    alternatives: list[list[Query]] = [[]]
    is_negated = False
    while pieces and (piece := pieces.popleft()) != ")":
        part = _alternatives(pieces) if piece == "(" else piece
        if isinstance(part, Query):
            alternatives[-1].append(negation(part) if is_negated else part)
        elif part == "OR":
            alternatives.append([])
        is_negated = part == "NOT" and not is_negated
    found = [joined(All, parts) for parts in alternatives if parts]
    return joined(AnyOf, found) if found else None


def negation(query: Query) -> Query:
    return query.part if isinstance(query, Not) else Not(query)


def joined(kind: type[All] | type[AnyOf], parts: list[Query]) -> Query:
    return parts[0] if len(parts) == 1 else kind(tuple(parts))


def bounded(query: Query) -> Query:
    """The same query with NOT only beside wanted words in an AND, or else once, around the whole.

    A full-text index can take items away from those that it found, but cannot list what lacks a word.
    """
    if isinstance(query, Words):
        return query
    if isinstance(query, Not):
        return negation(bounded(query.part))
    parts = [bounded(part) for part in query.parts]
    negated = [isinstance(part, Not) for part in parts]
    if isinstance(query, All):
        return Not(AnyOf(tuple(map(negation, parts)))) if all(negated) else All(tuple(parts))
    return Not(All(tuple(map(negation, parts)))) if any(negated) else AnyOf(tuple(parts))
