"""WordNet's hypernyms as a hierarchy that a visitor would browse: animal, dog, beagle."""

from functools import lru_cache

from catalog.words.stopwords import word_set
from catalog.words.wordnet import Synset, wordnet

# Levels that hold nearly everything, and so tell nothing. They are no concepts at all.
EMPTY_LEVELS = word_set("""
    entity.n.01 physical_entity.n.01 abstraction.n.06 object.n.01 whole.n.02 thing.n.12 matter.n.03
    causal_agent.n.01 living_thing.n.01 organism.n.01 artifact.n.01 instrumentality.n.03 attribute.n.02
    psychological_feature.n.01 relation.n.01 part.n.01 part.n.02 part.n.03 group.n.01 measure.n.02
    event.n.01 act.n.02 state.n.02 process.n.06 solid.n.01 natural_object.n.01
""")

# Where browsing starts. What lies under none of these can be searched for, and is not listed.
BRANCHES = word_set("""
    animal.n.01 plant.n.02 fungus.n.01 plant_part.n.01 person.n.01 spiritual_being.n.01 imaginary_being.n.01
    body_part.n.01 hair.n.01 food.n.01 food.n.02 clothing.n.01 footwear.n.02 jewelry.n.01 fabric.n.01
    structure.n.01 way.n.06 facility.n.01 vehicle.n.01 public_transport.n.01 furniture.n.01 container.n.01
    device.n.01 musical_instrument.n.01 weapon.n.01 implement.n.01 equipment.n.01 plaything.n.01
    tableware.n.01 decoration.n.01 art.n.01 representation.n.02 publication.n.01 geological_formation.n.01
    body_of_water.n.01 land.n.04 vegetation.n.01 celestial_body.n.01 atmospheric_phenomenon.n.01
    region.n.03 material.n.01 sport.n.01 social_event.n.01 season.n.02
""")

LABELS = {
    "geological_formation.n.01": "landform",
    "region.n.03": "place",
    "representation.n.02": "depiction",
    "way.n.06": "road or path",
}

# Levels inside a branch that only a taxonomist would click on. A search for them still works.
UNFAMILIAR_LEVELS = word_set("""
    chordate.n.01 vertebrate.n.01 placental.n.01 invertebrate.n.01 arthropod.n.01 aquatic_vertebrate.n.01
    vascular_plant.n.01 woody_plant.n.01 spermatophyte.n.01 angiosperm.n.01 herb.n.01 plant_organ.n.01
    reproductive_structure.n.01 external_body_part.n.01 adult.n.01 male.n.02 female.n.02 craft.n.02
    self-propelled_vehicle.n.01 wheeled_vehicle.n.01 motor_vehicle.n.01 carnivore.n.01 canine.n.02
    feline.n.01 ungulate.n.01 equine.n.01 bovid.n.01 bovine.n.01 ruminant.n.01 diapsid.n.01 area.n.05
    domestic_animal.n.01 district.n.01 administrative_district.n.01 geographical_area.n.01 urban_area.n.01
    municipality.n.01 nutriment.n.01 foodstuff.n.02 produce.n.01 garment.n.01 instrument.n.01
    passerine.n.01 oscine.n.01 salmonid.n.01 pome.n.01 juvenile.n.01 capital.n.03 seat.n.05 center.n.01
    area.n.01 serviceman.n.01 skilled_worker.n.01 vessel.n.02 gramineous_plant.n.01
    communicator.n.01 negotiator.n.01 good_person.n.01 innocent.n.01 unfortunate.n.01 hypostasis.n.03
    son.n.02 godhead.n.01 genitor.n.01 progenitor.n.01 ancestor.n.01
""")

# WordNet sorts people by race and descent. Nobody is listed under a word of these that their record lacks.
DESCENTS = word_set("""
    jew.n.01 jewess.n.01 semite.n.01 white.n.01 black.n.05 person_of_color.n.01 asian.n.01 indian.n.02
""")

# Kinds that everyone knows and WordNet files elsewhere: to a botanist a rose is a shrub.
_EVERYDAY_KINDS = {
    "flower.n.01": "rose.n.01 tulip.n.01 lily.n.01 iris.n.01 narcissus.n.01 water_lily.n.01 violet.n.01 "
    "dandelion.n.01 lotus.n.01 hyacinth.n.02 crocus.n.01 geranium.n.01 wildflower.n.01",
    "cat.n.01": "kitten.n.01",
    "sheep.n.01": "lamb.n.01",
    "horse.n.01": "foal.n.01",
    "child.n.01": "male_child.n.01 female_child.n.01 baby.n.01",
    "building.n.01": "castle.n.02 palace.n.01",
    "vehicle.n.01": "bus.n.01 train.n.01",
}
EVERYDAY_HYPERNYMS = {kind: broader for broader, kinds in _EVERYDAY_KINDS.items() for kind in kinds.split()}
# And what nobody would look for there: WordNet has every car be a container.
MISLEADING_HYPERNYMS = {"wheeled_vehicle.n.01": "container.n.01"}


@lru_cache(maxsize=50_000)
def ancestors(synset: Synset) -> tuple[Synset, ...]:
    """Every broader concept, nearest first."""
    found: list[Synset] = []
    level = _broader(synset)
    while level:
        found += level
        level = list(dict.fromkeys(up for one in level for up in _broader(one) if up not in found))
    return tuple(ancestor for ancestor in found if ancestor.name not in EMPTY_LEVELS)


def is_a(synset: Synset, name: str) -> bool:
    return any(one.name == name for one in (synset, *ancestors(synset)))


def is_a_role(animal: Synset) -> bool:
    """Whether the synset hangs straight from "animal", where no species does."""
    return any(broader.name == "animal.n.01" for broader in _broader(animal))


def label(synset: Synset) -> str:
    """The first name of a concept that is in use: "boy" for WordNet's "male child"."""
    in_use = (lemma for lemma, uses in zip(synset.lemmas, synset.uses, strict=True) if uses)
    return LABELS.get(synset.name) or next(in_use, synset.lemmas[0])


def is_browsable(synset: Synset) -> bool:
    return any(one.name in BRANCHES for one in (synset, *ancestors(synset)))


def parent(synset: Synset) -> Synset | None:
    """The concept under which this one is listed; None for the top of a branch, and outside the branches."""
    if synset.name in BRANCHES:
        return None
    familiar = [one for one in ancestors(synset) if is_browsable(one) and _is_familiar(one)]
    # With two ways up, the nearest ancestor may be a broad one: take one that no other lies under.
    return next((one for one in familiar if not any(one in ancestors(other) for other in familiar)), None)


def _is_familiar(synset: Synset) -> bool:
    """Whether people use the word. A level such as "even-toed ungulate" exists only to sort others."""
    if synset.name in BRANCHES:
        return True
    is_coined = " " in synset.lemmas[0] and not any(synset.uses)
    return not (is_coined or synset.name in UNFAMILIAR_LEVELS or synset.name in DESCENTS)


def _broader(synset: Synset) -> list[Synset]:
    everyday = [wordnet().named(name)] if (name := EVERYDAY_HYPERNYMS.get(synset.name)) else []
    hypernyms = map(wordnet().synset, synset.hypernyms)
    return everyday + [one for one in hypernyms if one.name != MISLEADING_HYPERNYMS.get(synset.name)]
