"""Tells people's names from nouns, so that Martin Crane is no pair of birds."""

from catalog.words.runs import Word
from catalog.words.stopwords import STOP_WORDS, word_set
from catalog.words.wordnet import wordnet

LONGEST_NAME = 5  # words

# What follows one of these with a capital letter is a person's name.
ABBREVIATED_TITLES = word_set("mr mrs ms dr mme mlle st rev prof col gen capt lt")
TITLES = ABBREVIATED_TITLES | word_set("""
    miss sir lord lady dame madame monsieur saint king queen prince princess czar pope reverend captain colonel
    admiral baron baroness viscount countess president senator professor uncle aunt
""")
# Common given names that too few of WordNet's people bear.
_MORE_GIVEN_NAMES = word_set("""
    abigail abraham ada adele agatha agnes albrecht alexandra alfonso amelia amy angela ann annie auguste
    beatrice bertha berthe betty bob brian bruce camille carlos caroline cecilia christina claire clara
    cornelis cornelia diego dora eleanor elisabeth eliza ella ellen emma eric esther eva fanny florence
    frans gustave hannah henrietta ida isabel isabella jacob janet jennifer jose josephine joshua judith julia
    julian karen kate keith kevin laura lewis linda lisa louisa louise luke lydia mabel madeleine marc
    marguerite marion matilda mildred nancy nicolas patricia patrick pieter pietro rachel rebecca rosa ruth sally
    sophia sophie susan susanna teresa theresa timothy vincent willem
""")
# Given names that are more often nouns. They begin a name only where something else says so.
_ALSO_NOUNS = word_set("""
    august basil bill daisy dean hazel heather holly iris ivy jay lily mark olive pearl poppy robin rose ruby
    van violet woody
""")
_PARTICLES = word_set("da de del della den der di du la le ter van von")
_ARTICLES = word_set("a an the")


def goes_on(run: list[Word], word: Word) -> bool:
    """Whether a name runs across punctuation: "Mrs. Fox", "Henry C. Fox", "Crane, Walter"."""
    if word.mark == ", ":
        return len(run) == 1 and _is_surname(run[0]) and _is_given_name(word) and not _is_given_name(run[0])
    return word.mark == ". " and (run[-1].folded in ABBREVIATED_TITLES or _is_initial(run[-1]))


def name_at(run: list[Word], start: int) -> list[Word]:
    """The words of the name that begins here, if one does."""
    first, *following = run[start : start + LONGEST_NAME]
    if not first.is_capitalized or first.folded in STOP_WORDS or first.folded in TITLES:
        return []
    is_sure = _is_introduced(run[max(start - 2, 0) : start], first)
    if not (is_sure or _is_given_name(first) or (following and _opens_a_name(first, following[0]))):
        return []
    name = [first]
    for word in following:
        last = name[-1]
        if (
            "'" in last.tail
            or word.folded in STOP_WORDS
            or not (word.is_capitalized or word.folded in _PARTICLES)
        ):
            break
        lacks_surname = (
            last is first or _is_given_name(last) or _is_initial(last) or last.folded in _PARTICLES
        )
        if not (lacks_surname or _is_surname(word)):
            break  # the name has passed, in a title whose every word has a capital
        name.append(word)
    while not name[-1].is_capitalized:
        name.pop()
    is_counted = start > 0 and run[start - 1].folded in _ARTICLES  # "A Martin on a Wire"
    return name if len(name) > 1 or is_sure or not is_counted else []


def _is_introduced(before: list[Word], word: Word) -> bool:
    if not before:
        return False
    if before[-1].folded in TITLES:
        return before[-1].is_capitalized
    is_credited = before[-1].folded == "by" or [each.folded for each in before] == ["portrait", "of"]
    return is_credited and (word.folded in _ALSO_NOUNS or _is_surname(word))


def _opens_a_name(first: Word, second: Word) -> bool:
    if second.mark == ", ":
        return True
    is_open = first.folded in _ALSO_NOUNS or (_is_initial(first) and second.mark == ". ")
    return is_open and (_is_surname(second) or _is_initial(second))


def _is_given_name(word: Word) -> bool:
    is_listed = word.folded in wordnet().given_names or word.folded in _MORE_GIVEN_NAMES
    return is_listed and word.is_capitalized and word.folded not in _ALSO_NOUNS


def _is_initial(word: Word) -> bool:
    return len(word.written) == 1 and word.is_capitalized and word.written not in "IVX"  # those number plates


def _is_surname(word: Word) -> bool:
    """Whether someone in WordNet has this name."""
    synsets = wordnet().synsets(word.folded)
    return word.is_capitalized and any(each.is_instance and each.category == "person" for each in synsets)
