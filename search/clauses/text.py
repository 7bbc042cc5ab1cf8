"""Search by meaning."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from django.utils.translation import gettext as _
from rest_framework import serializers

from features.extractors.learned import EXTRACTOR
from features.learned.client import Starting, Unavailable, ask
from features.vision.learned.meaning import subject_of
from search.admission import Busy
from search.clauses.base import Clause, Kind
from search.errors import BadQuery
from search.hits import Hits
from search.learned.indexes import MEANING
from search.learned.showing import showing
from search.library import Scope
from search.measuring import described_items


class Text(Clause):
    """Pictures that show what the words say, in any language that the model knows. It needs the `semantic` extra.

    Only pictures that fit come back, so words for what the library lacks find nothing.
    """

    text = serializers.CharField(
        max_length=5000, help_text="What the picture shows. About the first 50 words count."
    )

    kind, indexes, costly = Kind.VERIFIED, (MEANING.index,), False

    def score(self, scope: Scope) -> Hits:
        try:
            vector = _vector(subject_of(self.validated_data["text"]))
        except Starting as error:
            raise Busy(f"{self.path}.text", str(error)) from None
        except Unavailable as error:
            raise BadQuery("text", str(error)) from None
        return replace(showing(scope, vector), notes=_progress(scope.whole))

    def summary(self) -> str:
        return _("Shows “%s”") % self.validated_data["text"]


@lru_cache(256)  # later pages and facets ask again
def _vector(text: str) -> np.ndarray:
    return ask("texts", [text])[0]


def _progress(scope: Scope) -> tuple[str, ...]:
    done, total = len(described_items(scope, EXTRACTOR)), len(scope.items)
    note = _("So far, %(done)d of %(total)d pictures can be found by what they show.")
    return (note % {"done": done, "total": total},) if done < total else ()
