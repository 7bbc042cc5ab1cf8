"""Makes the files in data/ from WordNet 3.0: `python -m catalog.words.packing /usr/share/wordnet`."""

import itertools
import sys
import zipfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from catalog.words import folding
from catalog.words.wordnet import ADJECTIVE, ARCHIVE, NOUN, PARTS_OF_SPEECH, VERB, Synset, WordNet

# The other parts of speech keep their indexes, which tell that "runs" and "red" are seldom things.
COPIED = ["data.noun", "cntlist.rev"] + [
    file for name in PARTS_OF_SPEECH.values() for file in (f"index.{name}", f"{name}.exc")
]
# Debian leaves out the list of lexicographers' files, lexnames(5WN). Those of nouns are numbers 3 to 28.
NOUN_CATEGORIES = """Tops act animal artifact attribute body cognition communication event feeling food group
    location motive object person phenomenon plant possession process quantity relation shape state substance
    time"""
# Plurals of two words, or of none by WordNet's counts, given to the word that pictures show.
COMMONER_SINGULARS = {"axes": "axe", "bases": "base", "marines": "marine", "romans": "roman"}
COMMON_USES = 5
BEARERS_OF_A_GIVEN_NAME = 3
DEFINITIONS_OF_A_COMMON_WORD = 5


def pack(source: Path) -> None:
    files = {name: (source / name).read_text("ascii") for name in COPIED}
    notice = itertools.takewhile(lambda line: line.startswith(" "), files["index.noun"].splitlines())
    files["LICENSE"] = _lines(line[4:].strip() for line in notice)
    categories = ["adj.all", "adj.pert", "adv.all"] + [f"noun.{name}" for name in NOUN_CATEGORIES.split()]
    files["lexnames"] = _lines(f"{number:02} {name} 1" for number, name in enumerate(categories))
    files["data.adj"] = ""
    (folding.DATA / "WORDNET-LICENSE.txt").write_text(files["LICENSE"])
    _write_archive(files)

    wordnet = WordNet(ARCHIVE)
    folding.SINGULARS_FILE.write_text(_lines(_singulars(wordnet)))
    synsets = {synset for lemma in wordnet.lemmas(NOUN) for synset in wordnet.synsets(lemma)}
    files["given-names"] = _lines(_given_names(wordnet, synsets))
    files["definition-words"] = _lines(_definition_words(synsets))
    _write_archive(files)


def _singulars(wordnet: WordNet) -> Iterable[str]:
    """A line "plural singular", or the word alone if it is no plural, wherever the regular rule is wrong."""
    nouns = wordnet.lemmas(NOUN)
    forms = {*nouns, *wordnet.lemmas(ADJECTIVE), *wordnet.irregular_plurals(), *map(_regular_plural, nouns)}
    forms |= {noun + "s" for noun in nouns if noun.endswith("ch")}  # monarchs
    forms |= {noun.removesuffix("man") + "men" for noun in nouns if noun.endswith("man")}
    singulars = {form: _singular(wordnet, form) for form in sorted(forms) if form.isalpha()}
    singulars |= COMMONER_SINGULARS
    for form, singular in singulars.items():
        singular = singulars.get(singular, singular)  # "glasseses" goes where "glasses" does
        if singular != folding.regular_singular(form):
            yield form if singular == form else f"{form} {singular}"


def _regular_plural(noun: str) -> str:
    if noun.endswith(("ss", "us", "as", "ns", "is", "x", "z", "ch", "sh")):
        return noun + "es"
    if noun.endswith("y") and noun[-2:-1] not in "aeiou":
        return noun[:-1] + "ies"
    return noun if noun.endswith("s") else noun + "s"


def _singular(wordnet: WordNet, form: str) -> str:
    bases = [base for base in wordnet.base_forms(form, NOUN) if base != form and base.isalpha()]
    bases = [base for base in bases if len(base) > 2 or base in ("ox", "ax", "tv")]
    if not bases or form.endswith("ss"):
        return form
    base = max(bases, key=lambda base: (wordnet.uses(base), not _is_name(wordnet, base), len(base)))
    if not wordnet.has(form):
        return form if wordnet.uses(form, ADJECTIVE) + wordnet.uses(form, VERB) > wordnet.uses(base) else base
    # The form is a noun in its own right, as "eyes", "shorts", "species" and "Wales" are.
    if wordnet.uses(base, ADJECTIVE) > wordnet.uses(base):
        return form
    if _is_name(wordnet, form):
        is_plural = wordnet.uses(base) > wordnet.uses(form) and not _is_name(wordnet, base)
    elif form.endswith("s"):
        is_plural = wordnet.uses(base) > 0 or wordnet.uses(form) < COMMON_USES
    else:
        is_plural = form.endswith("en") or bool(set(wordnet.synsets(form)) & set(wordnet.synsets(base)))
    return base if is_plural else form


def _is_name(wordnet: WordNet, lemma: str) -> bool:
    return not any(lemma in synset.lemmas for synset in wordnet.synsets(lemma)[:2])


def _given_names(wordnet: WordNet, synsets: Iterable[Synset]) -> list[str]:
    """Words that begin the names of several people, and are not everyday words as "king" and "black" are."""
    bearers = Counter(
        name
        for synset in synsets
        if synset.is_instance and synset.category == "person"
        for name in {lemma.split()[0].lower() for lemma in synset.lemmas if " " in lemma and lemma.istitle()}
    )
    names = (name for name, n in bearers.items() if n >= BEARERS_OF_A_GIVEN_NAME and name.isalpha())
    return sorted(name for name in names if _everyday_uses(wordnet, name) < COMMON_USES)


def _everyday_uses(wordnet: WordNet, word: str) -> int:
    as_noun = sum(s.uses[s.lemmas.index(word)] for s in wordnet.synsets(word) if word in s.lemmas)
    return as_noun + wordnet.uses(word, ADJECTIVE) + wordnet.uses(word, VERB)


def _definition_words(synsets: Iterable[Synset]) -> list[str]:
    counts = Counter(word for synset in synsets for word in set(folding.tokens(synset.definition)))
    return sorted(f"{word} {n}" for word, n in counts.items() if n >= DEFINITIONS_OF_A_COMMON_WORD)


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _write_archive(files: dict[str, str]) -> None:
    with zipfile.ZipFile(ARCHIVE, "w") as archive:
        for name, text in sorted(files.items()):
            # A ZipInfo carries a fixed date, so the same source always gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, compresslevel=9)


if __name__ == "__main__":
    pack(Path(sys.argv[1]))
