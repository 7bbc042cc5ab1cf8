from concurrent.futures import ThreadPoolExecutor

from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.words.extraction import weighted_keywords
from catalog.words.wordnet import NOUN, wordnet


def keywords(text):
    return list(weighted_keywords([(text, 1)]))


def test_stop_words_go_and_nouns_become_singular():
    assert keywords("A photo of the two geese and their goslings, IMG_2041.jpg") == ["goose", "gosling"]


def test_compounds_stay_whole_but_not_across_punctuation():
    assert keywords("Polar bears near the Statue of Liberty") == ["polar bear", "statue of liberty"]
    assert set(keywords("polar, bear")) == {"polar", "bear"}
    assert keywords("polar-bear_cubs") == ["polar bear", "cub"]


def test_names_that_wordnet_lacks_are_kept():
    assert keywords("Zorblatts by Martin Crane at the cafés, 東京") == [
        "zorblatts",
        "Martin Crane",
        "café",
        "東京",
    ]


def test_a_plural_that_names_a_thing_stays():
    assert keywords("a man with glasses") == ["man", "glasses"]


def test_weights_follow_the_passage_the_part_of_speech_and_repetition():
    weights = weighted_keywords([("a harbor and a dog", 0.4), ("The dog sleeps in a barn", 0.8)])
    assert weights == {"dog": 0.84, "barn": 0.8, "sleep": 0.48, "harbor": 0.4}
    assert list(weights) == ["dog", "barn", "sleep", "harbor"]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.text(), st.floats(0, 1)), max_size=3))
def test_any_text_gives_weights_from_0_to_1(passages):
    assert all(word.strip() and 0 <= weight <= 1 for word, weight in weighted_keywords(passages).items())


def test_threads_can_share_the_reader():
    lemmas = wordnet().lemmas(NOUN)[::150]
    with ThreadPoolExecutor(4) as pool:
        for lemma, synsets in zip(lemmas, pool.map(wordnet().synsets, lemmas), strict=True):
            assert all(lemma.replace("_", " ") in map(str.lower, synset.lemmas) for synset in synsets)
