import numpy as np
import pytest

from catalog.models import Item, Original
from search.sorting import Sort, by_date


@pytest.mark.django_db
def test_dates_agree_with_brute_force_for_many_items_and_for_few():
    rng, ids = np.random.default_rng(0), range(1, 601)
    years = {pk: None if rng.random() < 0.2 else int(rng.integers(1850, 1900)) for pk in ids}
    Original.objects.bulk_create(Original(pk=pk, sha256=pk, size=1) for pk in ids)
    Item.objects.bulk_create(
        Item(pk=pk, original_id=pk, width=9, height=9, earliest=year, latest=year)
        for pk, year in years.items()
    )
    late = [pk for pk, year in years.items() if (year or 1900) > 1890]
    for chosen in (list(ids), list(ids[::3]), list(ids[::100]), late, []):
        for sort, sign in ((Sort.OLDEST, 1), (Sort.NEWEST, -1)):
            order = sorted(chosen, key=lambda pk: (years[pk] is None, sign * (years[pk] or 0), sign * pk))
            for count in (0, 1, 5, 70, 590, 2**31):
                assert by_date(np.array(chosen, np.int64), sort, count).tolist() == order[:count]


def test_a_period_that_ends_before_it_starts_is_refused(library):
    backwards = {"type": "filter", "date_from": 1900, "date_to": 1850}
    assert library.refusal(backwards) == ("query.date_to", "The period ends before it starts.")
    assert library.ids({"type": "filter", "date_from": "1900-06", "date_to": 1900}) == []
