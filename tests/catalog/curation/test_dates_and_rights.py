import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog import rights
from catalog.dates import parse_period

PERIODS = {
    "c. 1710": "1705 – 1715",
    "ca.1710": "1705 – 1715",
    "1880s": "1880 – 1889",
    "1500/25": "1500 – 1525",
    "1879–80": "1879 – 1880",
    "1898/02": "1898 – 1902",
    "[1923?]": "1923",
    "192-": "1920 – 1929",
    "19--": "1900 – 1999",
    "19XX": "1900 – 1999",
    "1923-06": "1923-06-01 – 1923-06-30",
    "18 June 1889": "1889-06-18",
    "June 18, 1889": "1889-06-18",
    "1889-06-18/1890-01-02": "1889 – 1890",
    "18.06.1889": "1889-06-18",
    "6/18/1889": "1889-06-18",
    "01/02/1889": "1889",
    "17th century": "1600 – 1699",
    "500 BC": "500 BC",
    "n.d.": "None",
    "Date unknown": "None",
}


@pytest.mark.parametrize("text", PERIODS)
def test_a_date_names_its_period(text):
    assert str(parse_period(text)) == PERIODS[text]


@given(st.text("0123456789-/.csb xth", max_size=14))
def test_any_text_gives_an_ordered_period_or_none(text):
    period = parse_period(text)
    assert period is None or period.earliest <= period.latest


@pytest.mark.parametrize(
    "text", ["CC BY-SA 4.0", "cc-by-sa-4.0", "https://creativecommons.org/licenses/by-sa/4.0/deed.de"]
)
def test_a_statement_is_stored_as_its_uri(text):
    assert rights.canonical(text) == "http://creativecommons.org/licenses/by-sa/4.0/"
    assert rights.label(rights.canonical(text)) == "CC BY-SA 4.0"


def test_other_rights_stay_as_written():
    assert rights.canonical("© The estate") == rights.label("© The estate") == "© The estate"
