"""What is asked of a search, by the API and by the shell alike. It imports nothing heavy."""

from typing import Any

from rest_framework import serializers

from search.clauses.fields import Strict
from search.clauses.logic import ClauseField
from search.engine import MAX_LIMIT, Answer, parse_query, search
from search.sorting import Sort


class SearchRequest(Strict):
    query = ClauseField()
    limit = serializers.IntegerField(default=20, min_value=1, max_value=MAX_LIMIT)
    offset = serializers.IntegerField(default=0, min_value=0, max_value=2**31)
    sort = serializers.ChoiceField(
        Sort.values,
        default=Sort.RELEVANCE.value,
        help_text="By date, a clause that scores every item keeps those that score 0.5 or more.",
    )


def answer_request(request: Any) -> Answer:
    """The answer to a request given as plain values, or BadQuery."""
    asked = SearchRequest(data=request)
    asked.check()
    given = asked.validated_data
    return search(parse_query(given["query"]), given["limit"], given["offset"], sort=given["sort"])
