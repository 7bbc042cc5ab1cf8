"""Cuts a text into terms: single words, WordNet's compounds and people's names."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from catalog.words import folding, names
from catalog.words.folding import LONGEST_COMPOUND
from catalog.words.runs import Word, runs
from catalog.words.stopwords import BEFORE_A_NOUN, STOP_WORDS
from catalog.words.wordnet import ADJECTIVE, ADVERB, NOUN, VERB, wordnet

LONGEST_TERM = 60  # characters
VERB_FORMS = 4  # a verb's uses are shared between walk, walks, walked and walking
VERB_ODDS_AFTER_A_SUBJECT = 8  # "a dog barks"
ODDS_OF_A_CAPITAL = 0.5  # titles give every word one
ODDS_OF_A_PLACE = 20.0


class Role(Enum):
    NOUN = auto()
    NAME = auto()  # a person's name, or a word that WordNet lacks
    OTHER = auto()  # a verb, adjective or adverb


@dataclass(frozen=True)
class Term:
    text: str  # as a keyword shows it: "polar bear"
    role: Role
    lemmas: tuple[str, ...]  # the WordNet nouns that it may be: ("glasses", "glass")
    name_odds: float  # how strongly its capital letter favors Turkey over a turkey

    @property
    def key(self) -> str:
        return folding.key(self.text)


def terms(text: str, join: bool = True) -> Iterator[Term]:
    """The terms of a text in order, without stop words and numbers. `join` keeps compounds and names whole."""
    for run in runs(text, names.goes_on):
        position = 0
        while position < len(run):
            joined = (_compound(run, position) or _name(run, position)) if join else None
            length, term = joined or (1, _single(run, position))
            position += length
            if term and len(term.text) <= LONGEST_TERM:
                yield term


def _compound(run: list[Word], start: int) -> tuple[int, Term] | None:
    if run[start].folded in STOP_WORDS:
        return None
    for length in range(min(LONGEST_COMPOUND, len(run) - start), 1, -1):
        *head, last = run[start : start + length]
        if last.folded in STOP_WORDS:
            continue
        stem = "".join(word.folded + word.tail for word in head).replace(" ", "_")
        for spelling in (stem, stem.replace("-", "_"), stem.replace("_", "-")):
            for ending in (folding.singular(last.folded), last.folded):
                if wordnet().has(lemma := spelling + ending):
                    written = "".join(word.written + word.tail for word in head) + last.written
                    text = lemma.replace("_", " ")
                    text = written.lower() if folding.fold(written) == text else text  # keeps accents
                    return length, Term(text, Role.NOUN, (lemma,), _name_odds(run, start))
    return None


def _name(run: list[Word], start: int) -> tuple[int, Term] | None:
    if not (name := names.name_at(run, start)):
        return None
    text = name[0].written + "".join((word.mark or " ") + word.written for word in name[1:])
    # With no surname and no title it may be one that WordNet knows, as Mary is.
    is_bare = len(name) == 1 and not (start and run[start - 1].folded in names.TITLES)
    lemmas = (name[0].folded,) if is_bare else ()
    return len(name), Term(text, Role.NAME, lemmas, _name_odds(run, start))


def _single(run: list[Word], position: int) -> Term | None:
    word = run[position]
    is_letter = len(word.folded) < 2 and word.folded.isascii()
    is_code = word.folded.isascii() and sum(map(str.isdigit, word.folded)) > 1
    if is_letter or is_code or word.folded.partition("'")[0] in STOP_WORDS:
        return None
    text = word.written.lower()
    if not _uses(word.folded):
        return Term(text, Role.NAME, (), _name_odds(run, position))
    singular = folding.singular(word.folded)
    lemmas = tuple(lemma for lemma in dict.fromkeys([word.folded, singular]) if wordnet().has(lemma))
    if singular != word.folded and _uses(singular) and not _is_a_pair(word.folded):
        text = text[:-1] if folding.fold(text[:-1]) == singular else singular
    role = Role.NOUN if lemmas and _reads_as_noun(run, position) else Role.OTHER
    return Term(text, role, lemmas, _name_odds(run, position))


def _name_odds(run: list[Word], position: int) -> float:
    if not run[position].is_capitalized:
        return 0
    is_placed = position > 0 and run[position - 1].written in ("in", "from", "near", "of", "to")
    return ODDS_OF_A_PLACE if is_placed else ODDS_OF_A_CAPITAL


def _is_a_pair(plural: str) -> bool:
    """Whether the plural is itself the name of a thing, as "glasses" and "jeans" are."""
    return any(synset.category == "artifact" for synset in wordnet().synsets(plural)[:1])


def _reads_as_noun(run: list[Word], position: int) -> bool:
    word = run[position].folded
    before = run[position - 1].folded if position else None
    after = run[position + 1].folded if position + 1 < len(run) else None
    uses = _uses(word)
    as_noun, as_modifier = uses.get(NOUN, 0), uses.get(ADJECTIVE, 0) + uses.get(ADVERB, 0)
    is_before_noun = after is not None and after not in STOP_WORDS and NOUN in _uses(after)
    if as_modifier > (as_noun / 2 if is_before_noun else as_noun * 2) and as_modifier > 1:
        return False
    follows_subject = before is not None and before not in STOP_WORDS and word.endswith("s")
    if uses.get(VERB, 0) * (VERB_ODDS_AFTER_A_SUBJECT if follows_subject else 1) <= as_noun:
        return True
    if before is None:
        return not word.endswith("ing")
    if word.endswith("ing") and is_before_noun:
        return False
    is_listed = before in ("and", "or") and after is None and not word.endswith("ing")
    return (
        is_listed or before in BEFORE_A_NOUN or _uses(before).get(ADJECTIVE, 0) > _uses(before).get(NOUN, 0)
    )


@lru_cache(maxsize=50_000)
def _uses(word: str) -> dict[str, float]:
    """About how often the word is each part of speech that it can be."""
    uses: dict[str, float] = {}
    for part in (NOUN, VERB, ADJECTIVE, ADVERB):
        bases = wordnet().base_forms(word, part)
        if part in (ADJECTIVE, ADVERB) and wordnet().has(word):
            bases = [base for base in bases if base == word]  # an "owner" is not more "own"
        if bases:
            count = max(wordnet().uses(base, part) for base in bases)
            uses[part] = 1 + (count / VERB_FORMS if part == VERB else count)
    return uses
