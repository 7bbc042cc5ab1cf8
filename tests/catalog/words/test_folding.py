import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.words import folding


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café", "cafe"),
        ("Cafe\u0301s", "CAFE"),
        ("Straße", "STRASSE"),
        ("Łódź", "lodz"),
        ("Œuvre", "oeuvre"),
        ("İstanbul", "istanbul"),
        ("ΟΔΌΣ", "οδος"),
        ("ＴＯＫＹＯ", "tokyo"),
        ("ｶﾞﾗｽ", "ガラス"),
        ("land\xadscape", "landscape"),
        ("the artist’s father", "The Artist's Father"),
        ("Polar-Bears", "polar_bear"),
    ],
)
def test_spellings_of_one_term_share_a_key(one, other):
    assert folding.key(one) == folding.key(other)


@pytest.mark.parametrize(
    "pair",
    [
        "dogs:dog",
        "geese:goose",
        "mice:mouse",
        "women:woman",
        "firemen:fireman",
        "children:child",
        "oxen:ox",
        "leaves:leaf",
        "wolves:wolf",
        "buses:bus",
        "horses:horse",
        "churches:church",
        "monarchs:monarch",
        "ladies:lady",
        "cookies:cookie",
        "potatoes:potato",
        "canoes:canoe",
        "cacti:cactus",
        "skis:ski",
        "emus:emu",
        "stairs:stair",
        "glasses:glass",
        "lenses:lens",
        "canvases:canvas",
        "eyes:eye",
        "pyramids:pyramid",
        "drones:drone",
        "smartphones:smartphone",
    ],
)
def test_a_plural_becomes_its_singular(pair):
    plural, singular = pair.split(":")
    assert folding.singular(plural) == folding.singular(singular) == singular


@pytest.mark.parametrize(
    "word", ["news", "species", "wales", "mars", "paris", "james", "lens", "canvas", "shorts", "gas", "cola"]
)
def test_words_that_only_look_plural_stay(word):
    assert folding.singular(word) == word


def test_marks_that_make_another_word_are_kept():
    assert folding.key("ガス") != folding.key("カス")
    assert folding.tokens("हिन्दी") == ["हिन्दी"]


def test_unspaced_scripts_are_cut_into_characters():
    assert folding.tokens("東京タワー2020年、Tokyo") == [*"東京タワー", "2020", "年", "tokyo"]


@settings(derandomize=True, max_examples=300)
@given(st.text())
def test_tokens_hold_nothing_that_an_index_would_read_as_syntax(text):
    for token in folding.tokens(text):
        assert token
        assert all(character.isalnum() for character in token if character.isascii())
