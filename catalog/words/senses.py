"""Chooses a WordNet sense for each noun of an item: what can be pictured, and what its neighbors suggest.

A sense's prior is how often WordNet's tagged texts use it, scaled by how well its category can be pictured.
Context multiplies that, by the overlap of definitions (Lesk's method, extended to related synsets).
"""

from collections.abc import Sequence
from functools import lru_cache

from catalog.words import folding, hierarchy
from catalog.words.names import ABBREVIATED_TITLES
from catalog.words.stopwords import STOP_WORDS, word_set
from catalog.words.terms import ODDS_OF_A_CAPITAL, ODDS_OF_A_PLACE, Role, Term, terms
from catalog.words.wordnet import Synset, wordnet

PICTURABILITY = {
    "animal": 1.4, "plant": 1.0, "artifact": 1.0, "object": 1.0, "Tops": 1.0, "food": 0.8, "body": 0.6,
    "phenomenon": 0.6, "person": 0.5, "location": 0.4, "substance": 0.4, "group": 0.2, "event": 0.2,
    "shape": 0.2, "time": 0.2, "act": 0.15,
}  # fmt: skip
PICTURABILITY_OF_THE_REST = 0.1
# A sense with at least this share of the best prior is one that a searcher may mean by the bare word.
LEADING_SHARE = 0.4
# Context can lift a sense only from this share of the best prior.
CONTENDING_SHARE = 0.02
CONTEXT_GAIN = 3.5
RELATED_SYNSETS = 8
OUTDOORS = frozenset({"animal", "plant", "object"})
BUILT = frozenset({"artifact", "location"})

# WordNet's counts come from American prose of 1961, and these words mean something else under a picture.
# Each has its usual sense first, then any other that is nearly as likely.
CAPTION_SENSES = {
    "bat": "bat.n.01 bat.n.05", "bike": "bicycle.n.01 motorcycle.n.01", "boxer": "boxer.n.01 boxer.n.04",
    "ceres": "ceres.n.01", "court": "court.n.04 court.n.10", "cupid": "cupid.n.01",
    "girl": "female_child.n.01 girl.n.01", "helmet": "helmet.n.02 helmet.n.01", "kite": "kite.n.03 kite.n.04",
    "madonna": "mary.n.01", "mole": "mole.n.06", "monitor": "monitor.n.04", "nail": "nail.n.02 nail.n.01",
    "organ": "organ.n.05", "palm": "palm.n.03 palm.n.01", "people": "person.n.01",
    "pitcher": "pitcher.n.02 pitcher.n.01", "plant": "plant.n.02", "ring": "ring.n.08 ring.n.07",
    "saint": "saint.n.01", "seal": "seal.n.09 seal.n.02", "shepherd": "sheepherder.n.01",
    "slide": "slide.n.04", "table": "table.n.02", "venus": "venus.n.02 venus.n.01",
    "water": "body_of_water.n.01 water.n.01", "cake": "cake.n.03", "oak": "oak.n.02 oak.n.01",
    "mouse": "mouse.n.01 mouse.n.04", "virgin": "mary.n.01", "christ": "jesus.n.01", "nymph": "nymph.n.01",
    "giant": "giant.n.06", "buck": "buck.n.05", "ruff": "choker.n.04", "adam-and-eve": "adam.n.01",
}  # fmt: skip
# Nouns that place, count or address what is shown, and name nothing in it.
NO_CONCEPT = ABBREVIATED_TITLES | word_set("""
    back background black_and_white bottom bunch center couple detail distance edge end foreground front group item
    kind left lot middle number pair part piece right scene set side thing top type view way work
""")


def choose(term: Term, context: Sequence[Term]) -> Synset | None:
    """The term's sense among these neighbors; None for a verb, an adjective or an unknown name."""
    if term.role is Role.OTHER:  # of what people do, only sports make a branch of the hierarchy
        senses = priors(term.lemmas, 0) if term.text.endswith("ing") else ()
        return next((synset for synset, _ in senses[:1] if hierarchy.is_a(synset, "sport.n.01")), None)
    senses = priors(term.lemmas, term.name_odds)
    if term.role is Role.NAME:
        senses = tuple(sense for sense in senses if sense[0].is_instance)
    if len(senses) < 2:
        return senses[0][0] if senses else None
    neighbors = list({other.lemmas: other for other in context if other.lemmas != term.lemmas}.values())
    own_words = frozenset(term.key.split())
    return max(senses, key=lambda sense: sense[1] * _support(sense[0], neighbors, own_words))[0]


def all_senses(text: str) -> list[Synset]:
    """Everything that a word or compound can mean, for a librarian to choose from."""
    spelled = "_".join(folding.fold(text).split())
    lemmas = [
        spelled,
        *(lemma for term in terms(text) if term.key == folding.key(text) for lemma in term.lemmas),
    ]
    usual = [wordnet().named(name) for name in CAPTION_SENSES.get(spelled, "").split()]
    return list(dict.fromkeys(usual + [synset for lemma in lemmas for synset in wordnet().synsets(lemma)]))


def search_names(synset: Synset) -> list[str]:
    """The words whose search should find this sense: "dog" means the animal, and not the sausage."""
    names = [lemma for lemma in synset.lemmas if _is_leading(lemma, synset)]
    names += [word for word, usual in CAPTION_SENSES.items() if synset.name in usual.split()]
    return [*names, hierarchy.LABELS[synset.name]] if synset.name in hierarchy.LABELS else names


def _is_leading(name: str, synset: Synset) -> bool:
    senses = priors((name.lower().replace(" ", "_"),), ODDS_OF_A_CAPITAL * name[0].isupper())
    return any(sense == synset and prior >= LEADING_SHARE for sense, prior in senses)


@lru_cache(maxsize=50_000)
def priors(lemmas: tuple[str, ...], name_odds: float) -> tuple[tuple[Synset, float], ...]:
    """The contending senses of a word, best first, each with its share of the best one's prior."""
    scores: dict[Synset, float] = {}
    for lemma in lemmas if NO_CONCEPT.isdisjoint(lemmas) else ():
        synsets = wordnet().synsets(lemma)
        for rank, synset in enumerate(synsets, 1):
            score = _prior(lemma, synset, name_odds, synsets) / rank**0.5
            scores[synset] = max(scores.get(synset, 0), score)
    best = max(scores.values(), default=0)
    if usual := [name for lemma in lemmas for name in CAPTION_SENSES.get(lemma, "").split()]:
        best = (best or 1) * 3
        scores |= {wordnet().named(name): best * 0.75**place for place, name in enumerate(usual)}
    ranked = sorted(scores.items(), key=lambda entry: -entry[1])
    return tuple((synset, score / best) for synset, score in ranked if score > best * CONTENDING_SHARE)


def _prior(lemma: str, synset: Synset, name_odds: float, rivals: list[Synset]) -> float:
    word = lemma.replace("_", " ")
    place = [name.lower() for name in synset.lemmas].index(word)
    uses = synset.uses[place]
    prior = (uses + 1) * PICTURABILITY.get(synset.category, PICTURABILITY_OF_THE_REST)
    if word in synset.lemmas:
        if place and lemma in wordnet().given_names:
            return 0  # John is no toilet
        if uses:
            return prior
        if synset.category == "animal" and synset != rivals[0] and hierarchy.is_a_role(synset):
            return 0  # any animal can be an "adult" or a "racer"
        return prior * (0.5 if place else 1)  # a nickname: "dog" for a sausage
    if word.startswith(("saint ", "st. ")) and synset.category in ("object", "location"):
        # The saint before the river or the island, even if WordNet lacks the saint.
        is_saint = word.split()[-1] in wordnet().given_names and name_odds < ODDS_OF_A_PLACE
        return 0 if is_saint else prior / 10
    if word.isalpha() and synset.lemmas[place].isupper() and len(word) < 4 and not uses:
        return 0  # an abbreviation
    if synset.is_instance and synset.category == "person" and " " not in word and len(rivals) > 1:
        return prior if uses and name_odds and not place else 0  # one of the bearers of a surname
    is_also_common = any(word in rival.lemmas for rival in rivals)
    return prior if not is_also_common else prior * name_odds


def _support(synset: Synset, neighbors: list[Term], own_words: frozenset[str]) -> float:
    """1 where the neighbors say nothing for a sense, and more the more they share with it."""
    signature = _signature(synset)
    overlap = 0.0
    scenery = 0
    for neighbor in neighbors:
        senses = priors(neighbor.lemmas, neighbor.name_odds) if neighbor.role is Role.NOUN else ()
        words = dict.fromkeys(neighbor.key.split(), 1.0)
        if senses:
            likeliest = senses[0][0]
            words = {word: weight / 3 for word, weight in _signature(likeliest).items()} | words
            scenery += (likeliest.category in OUTDOORS) - (likeliest.category in BUILT)
        shared = (words.keys() & signature.keys()) - own_words
        overlap += min(1, sum(words[word] * signature[word] for word in shared))
    # Among living things a word likelier names another; among buildings and tools, something made.
    fits_scenery = synset.category in (OUTDOORS if scenery > 0 else BUILT if scenery < 0 else ())
    return (1 + CONTEXT_GAIN * overlap) ** 2 * (2 if fits_scenery else 1)


@lru_cache(maxsize=20_000)
def _signature(synset: Synset) -> dict[str, float]:
    """The words that describe a sense and the synsets around it, rare ones weighing most."""
    around = [wordnet().synset(offset) for offset in (*synset.hypernyms, *synset.related[:RELATED_SYNSETS])]
    weights = {word: weight / 2 for other in around for word, weight in _own_words(other).items()}
    return weights | _own_words(synset)


@lru_cache(maxsize=50_000)
def _own_words(synset: Synset) -> dict[str, float]:
    words = folding.words(" ".join((*synset.lemmas, synset.definition)))
    singulars = (folding.singular(word) for word in words if word not in STOP_WORDS)
    return {word: wordnet().rarity(word) for word in singulars}
