import subprocess
import sys

from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Item, ItemTerm, Reading, State
from catalog.models.keywords import add_keywords
from search.words.index import index_is_sound
from search.words.models import ItemText
from search.words.query import MAX_NESTING, MAX_OPEN_BRACKETS, MAX_TOKENS
from search.words.upkeep import index_pending_words


def keywords(text, **options):
    return {"type": "keywords", "text": text, **options}


def test_case_accents_and_plurals_are_ignored(find, titled):
    titled("Café terraces", "New York", "Evening news", "Three geese", "A mouse")
    assert find("cafe TERRACE") == find("Cafés") == ["Café terraces"]
    assert find("news") == ["Evening news"]
    assert find("new") == ["New York"]
    assert find("goose", expand=False) == ["Three geese"]
    assert find("mice", expand=False) == ["A mouse"]


def test_chinese_and_japanese_words_are_found_inside_a_title(find, titled):
    titled("東京タワーの夜景", "京都の東", "北京故宫的雪")
    assert find("東京") == find("タワー") == find("夜景 東京") == ["東京タワーの夜景"]
    assert find("故宫") == find("雪") == ["北京故宫的雪"]


def test_every_part_of_the_record_is_searched_and_the_title_counts_most(library, find):
    library.add(title="in the description", description="A lighthouse at dusk")
    library.add(title="Lighthouse")
    library.add(title="a keyword", keywords=["lighthouse"])
    library.add(title="the place", coverage="Lighthouse Point")
    library.add(name="lighthouse_0042.png", title="the file name", keywords=["coast"])
    library.add(title="by someone", creator="Émile Zorblatt")
    found = find("lighthouse")
    assert found[:2] == ["Lighthouse", "a keyword"]
    assert set(found[2:]) == {"in the description", "the place", "the file name"}
    assert find("emile zorblatt") == ["by someone"]


def test_of_many_matches_the_likeliest_are_ranked_exactly_and_none_is_lost(library, find, monkeypatch):
    for number in range(6):
        library.add(title=f"note {number}", description="A lighthouse at dusk")
    library.add(title="a keyword", keywords=["lighthouse"])
    library.add(title="A view of the old lighthouse from the northern pier")
    library.add(title="Lighthouse")
    library.add(title="Lighthouse and pier")
    library.add(title="pier alone")
    texts = ["lighthouse", "lighthouse OR pier", "lighthouse NOT northern"]
    exact = [find(text, expand=False) for text in texts]
    monkeypatch.setattr("search.words.sqlite.MOST_RANKED", 4)
    for text, expected in zip(texts, exact, strict=True):
        found = find(text, expand=False)
        assert found[:3] == expected[:3]
        assert sorted(found) == sorted(expected)


def test_a_minus_excludes_but_a_hyphen_or_a_sign_does_not(find, titled):
    titled("flowers in a vase", "wild flowers", "half-timbered house", "flowers of 1200")
    for text in ("flowers -vase", 'flowers -"a vase"', "(-(vase) flowers)"):
        assert sorted(find(text)) == ["flowers of 1200", "wild flowers"]
    assert (
        find("half-timbered") == find('"half -timbered"') == find("house - half") == ["half-timbered house"]
    )
    assert find("flowers -1200") == ["flowers of 1200"]


def test_operators_and_phrases(library, find, titled):
    titled("red barn", "barn red", "blue barn", "red car")
    library.add(title="two keywords", keywords=["green", "tractor"])
    assert find("red barn") == ["red barn", "barn red"]
    assert find('"red barn"') == find("“red barn”") == find('"red barn') == ["red barn"]
    assert find("barn NOT red") == find("the barn AND NOT (red OR car") == ["blue barn"]
    assert set(find("blue OR red car")) == {"blue barn", "red car"}
    assert find("NOT barn NOT car") == ["two keywords"]
    assert find('"green tractor"') == find('") ( OR') == []


VOCABULARY = ["dog", "beagle", "red", "car"]
TREES = st.recursive(
    st.sampled_from(VOCABULARY),
    lambda inner: (
        st.tuples(st.just("NOT"), inner) | st.tuples(st.sampled_from(["AND", "OR", ""]), inner, inner)
    ),
    max_leaves=6,
)


def written(tree):
    if isinstance(tree, str):
        return tree
    return (
        f"NOT {written(tree[1])}"
        if tree[0] == "NOT"
        else f"({written(tree[1])} {tree[0]} {written(tree[2])})"
    )


def holds(tree, words):
    if isinstance(tree, str):
        return tree in words
    values = [holds(part, words) for part in tree[1:]]
    return not values[0] if tree[0] == "NOT" else any(values) if tree[0] == "OR" else all(values)


def test_boolean_queries_agree_with_brute_force(find, titled):
    subsets = [[word for bit, word in enumerate(VOCABULARY) if number >> bit & 1] for number in range(16)]
    titled(*(", ".join(words) for words in subsets))

    @settings(max_examples=150)
    @given(TREES, st.booleans())
    def check(tree, expand):
        meant = [(words, words + ["dog"] * (expand and "beagle" in words)) for words in subsets]
        expected = [", ".join(words) for words, meanings in meant if holds(tree, meanings)]
        assert sorted(find(written(tree), expand=expand)) == sorted(expected)

    check()


def test_no_text_causes_an_error(library, find, titled):
    titled("a hot dog", "beagle")
    pieces = st.sampled_from(
        [*"\"'()*^:{}-+§¦\\%", " AND ", " OR ", " NOT ", "NEAR(", " dog ", " hot ", " a "]
    )

    @settings(max_examples=200)
    @given(st.lists(pieces | st.text(max_size=3), min_size=1, max_size=10).map("".join))
    def check(text):
        status = library.post(keywords(text)).status_code
        assert status == (200 if text.strip() and "\0" not in text else 400)

    check()


def test_the_largest_queries_are_answered_and_larger_ones_refused(library, find, titled):
    titled("hot dog", "beagle")
    level = "hot dog NOT car NOT ("
    assert find(level * (MAX_NESTING - 1) + "dog NOT car NOT hot dog") == ["hot dog"]
    assert library.refusal(keywords(level * MAX_NESTING + "hot dog"))[0] == "query.text"
    assert len(find("(" * MAX_OPEN_BRACKETS + "dog")) == 2
    assert len(find(" OR ".join(["dog"] * MAX_TOKENS))) == len(find("dog " * MAX_TOKENS)) == 2
    assert library.refusal(keywords("(" * (MAX_OPEN_BRACKETS + 1) + "dog"))[0] == "query.text"
    assert library.refusal(keywords("dog " * (MAX_TOKENS + 1)))[0] == "query.text"


def test_a_word_finds_synonyms_and_narrower_words_after_the_exact_ones(library, find, titled):
    titled("two beagles", "frankfurters", "an automobile", "a jeep", "Portrait of Martin Crane")
    library.add(title="a long story", description="Far behind the house, if you look closely, sits a dog.")
    assert find("dogs") == ["a long story", "two beagles"]
    assert find("dog", expand=False) == find('"dog"') == ["a long story"]
    assert find("car") == ["an automobile", "a jeep"]
    assert set(find("animal")) == {"a long story", "two beagles"}
    assert find("animal NOT hound") == ["a long story"]
    assert find("hot dog") == ["frankfurters"]
    assert library.post(keywords("dog")).json()["notes"] == ["“dog” also finds: beagle"]


def test_the_sense_decides_what_a_broader_word_finds(library, find):
    library.add(title="Crane", keywords=["harbor"])
    library.add(title="Crane at dawn", description="Wading in the marsh")
    library.add(title="The dog barks", name="dog_barks.png")
    library.add(name="hot_dog.png")
    assert find("bird") == ["Crane at dawn"]
    assert find("device") == ["Crane"]
    assert set(find("animal")) == {"Crane at dawn", "The dog barks"}
    assert find("plant part") == []


def test_unpublished_items_show_in_no_result_note_or_score(library, find, titled):
    titled("two beagles", "a dog in a field of tall grass")
    before = library.post(keywords("dog")).json()
    titled("poodle", "dog", state=State.REVIEW)
    assert library.post(keywords("dog")).json() == before
    assert find("poodle") == []
    assert len(find("NOT cat")) == 2


def test_the_index_follows_edits_and_deletions(find, titled):
    item, other = titled("beagle", "tulip")
    item.title = "tiger"
    item.save()
    add_keywords(item, {"Zoo": 1.0})
    add_keywords(other, {"zoo": 1.0})
    assert (find("dog"), find("mammal zoo")) == ([], ["tiger"])
    item.item_keywords.get().delete()
    assert find("zoo") == ["tulip"]
    other.delete()
    Item.objects.filter(pk=item.pk).update(title="oak")
    assert (find("zoo"), find("plant")) == ([], ["oak"])
    assert list(ItemTerm.objects.values_list("text", flat=True)) == ["oak"]
    assert index_is_sound()


def test_items_read_by_an_older_version_are_read_again(find, titled):
    titled("beagle")
    Reading.objects.update(version=0, digest="")
    ItemTerm.objects.all().delete()
    ItemText.objects.all().delete()
    index_pending_words()
    assert find("dog") == ["beagle"]


def test_the_filter_takes_a_concept_and_ignores_accents_in_a_creator(library):
    beagle = library.add(title="two beagles", creator="ÉDOUARD Manet").pk
    tulip = library.add(keywords=["tulips"], creator="After Édouard Manet").pk
    for concept in ("dog", "Animals", "dog.n.01"):
        assert library.ids({"type": "filter", "concept": concept}) == [beagle]
    assert library.ids({"type": "filter", "concept": "flower"}) == [tulip]
    assert library.ids({"type": "filter", "concept": "?"}) == []
    assert library.ids({"type": "filter", "creator": "edouard"}) == [beagle, tulip]
    assert library.ids({"type": "filter", "creator": "ÉDOUARD Manet", "exact": True}) == [beagle]


def test_searching_and_publishing_never_load_wordnet(titled):
    titled("two beagles", state=State.REVIEW)
    program = """
import django, sys
django.setup()
from catalog.models import Item
from search.engine import parse_query, search
Item.objects.update(state="published")
print(search(parse_query({"type": "keywords", "text": "dogs"})).count, "nltk" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1 False\n"
