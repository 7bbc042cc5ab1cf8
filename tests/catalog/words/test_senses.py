import pytest

from catalog.words import hierarchy, senses
from catalog.words.terms import terms
from catalog.words.wordnet import wordnet


def senses_of(text):
    found = list(terms(text))
    return {term.text: senses.choose(term, found) for term in found}


@pytest.mark.parametrize(
    ("text", "word", "kind"),
    [
        ("tiger", "tiger", "animal.n.01"),
        ("a crane beside the harbor", "crane", "device.n.01"),
        ("Cranes at a construction site", "crane", "device.n.01"),
        ("a crane in the marsh", "crane", "bird.n.01"),
        ("a mouse and a computer keyboard", "mouse", "device.n.01"),
        ("a mouse eating cheese", "mouse", "animal.n.01"),
        ("baseball and bat", "bat", "implement.n.01"),
        ("bats in a cave", "bat", "animal.n.01"),
        ("a boxer in the ring", "boxer", "person.n.01"),
        ("boxer puppy", "boxer", "dog.n.01"),
        ("a mosque in Turkey", "turkey", "region.n.03"),
        ("Turkey and Chicks", "turkey", "bird.n.01"),
        ("a brown bear", "brown bear", "animal.n.01"),
        ("The Old Church", "church", "building.n.01"),
        ("two hot dogs", "hot dog", "food.n.01"),
        ("a man skiing", "skiing", "sport.n.01"),
        ("Bowl of Roses", "rose", "flower.n.01"),
        ("Virgin and Child", "virgin", "mary.n.01"),
        ("Bathing Nymph", "nymph", "spiritual_being.n.01"),
        ("a martin on a wire", "martin", "bird.n.01"),
        ("A Martin on a Wire", "martin", "bird.n.01"),
        ("Robin on a Branch", "robin", "bird.n.01"),
        ("Rose Arbor", "rose", "flower.n.01"),
        ("Van in the Snow", "van", "vehicle.n.01"),
        ("Plate I. Fox", "fox", "animal.n.01"),
        ("Mary and Martin", "Mary", "mary.n.01"),
        ("a bridge in Saint Petersburg", "saint petersburg", "city.n.01"),
        ("Adam and Eve in Paradise", "adam-and-eve", "person.n.01"),
    ],
)
def test_the_sense_suits_the_context(text, word, kind):
    assert hierarchy.is_a(senses_of(text)[word], kind)


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Portrait of Martin Crane", "Martin Crane"),
        ("Mrs. Fox", "Fox"),
        ("Martin", "Martin"),
        ("Martin's house", "Martin"),
        ("Saint Martin and the Beggar", "saint martin"),
        ("Agnes Martin", "Agnes Martin"),
        ("Crane, Walter", "Crane, Walter"),
        ("Henry C. Fox", "Henry C. Fox"),
        ("W. Crane", "W. Crane"),
        ("Robin Smith", "Robin Smith"),
        ("Portrait of Rose", "Rose"),
        ("Etching by Fox", "Fox"),
        ("Jan van der Heyden", "Jan van der Heyden"),
        ("a dog barks", "bark"),
        ("the plane flies", "fly"),
        ("a white wall", "white"),
        ("trees in the background", "background"),
    ],
)
def test_names_verbs_and_adjectives_are_no_things(text, word):
    assert senses_of(text)[word] is None


def test_a_bare_word_means_its_leading_senses_only():
    def names(synset):
        return senses.search_names(wordnet().named(synset))

    assert "dog" in names("dog.n.01")
    assert "dog" not in names("frank.n.02")
    assert "crane" in names("crane.n.04")
    assert "crane" in names("crane.n.05")
    assert "people" in names("person.n.01")


@pytest.mark.parametrize(
    "path",
    [
        ["beagle", "hound", "dog", "mammal", "animal"],
        ["robin", "thrush", "bird", "animal"],
        ["truck", "vehicle"],
        ["boy", "child", "person"],
    ],
)
def test_the_way_up_passes_only_familiar_levels(path):
    synset, labels = senses_of(path[0])[path[0]], []
    while synset:
        labels.append(hierarchy.label(synset))
        synset = hierarchy.parent(synset)
    assert labels == path


@pytest.mark.parametrize(
    ("name", "parent"), [("mary.n.01", "mother"), ("jesus.n.01", "prophet"), ("circassian.n.01", "person")]
)
def test_nobody_is_listed_by_race_or_descent(name, parent):
    assert hierarchy.label(hierarchy.parent(wordnet().named(name))) == parent


def test_every_listed_synset_goes_by_its_own_name():
    names = {
        *hierarchy.EMPTY_LEVELS,
        *hierarchy.BRANCHES,
        *hierarchy.UNFAMILIAR_LEVELS,
        *hierarchy.DESCENTS,
        *hierarchy.LABELS,
        *hierarchy.EVERYDAY_HYPERNYMS,
        *hierarchy.EVERYDAY_HYPERNYMS.values(),
        *" ".join(senses.CAPTION_SENSES.values()).split(),
    }
    assert {wordnet().named(name).name for name in names} == names


def test_a_person_is_not_found_as_the_animal_of_that_name(library):
    library.add(title="Portrait of Martin", keywords=["Crane, Walter", "Martin"])
    bird = library.add(title="A martin over the barn")
    assert library.ids({"type": "keywords", "text": "bird"}) == [bird.pk]
