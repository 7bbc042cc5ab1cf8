"""Crawls as the REST API reads and writes them."""

from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from catalog.models import Collection
from crawler.models import CrawlRun, CrawlSource, Event, Sighting, validate_start_urls
from search.clauses.fields import MAX_ID, Number, Strict


def _line(**options: Any) -> serializers.RegexField:
    return serializers.RegexField(r"\A[^\r\n]+\Z", max_length=2000, **options)


class CrawlRequest(Strict, serializers.ModelSerializer):
    """Either `source` alone, or `urls` with any of the other fields."""

    source = serializers.IntegerField(required=False, min_value=1, max_value=MAX_ID)  # type: ignore[assignment]
    urls = serializers.ListField(
        child=_line(validators=[validate_start_urls]), required=False, min_length=1, max_length=1000
    )
    exclude = serializers.ListField(child=_line(), required=False, max_length=1000)
    collection = serializers.CharField(required=False, max_length=200, help_text="Its name or id.")
    delay = Number(
        required=False, min_value=0, max_value=300, help_text="Seconds between requests to a host."
    )

    class Meta:
        model = CrawlSource
        fields = (
            "source", "urls", "scope", "exclude", "depth", "max_pages", "max_megabytes", "delay", "allow_private",
            "collection", "trusted",
        )  # fmt: skip
        extra_kwargs = {"scope": {"source": "reach"}}

    def validate_source(self, pk: int) -> CrawlSource:
        if source := CrawlSource.objects.filter(pk=pk).first():
            return source
        raise serializers.ValidationError(_("There is no such crawl source."))

    def validate_collection(self, name: str) -> Collection:
        if collection := Collection.objects.named(name):
            return collection
        raise serializers.ValidationError(_("There is no such collection."))

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        """A saved source, or the fields of a new one."""
        if given.keys() == {"source"}:
            return given
        if "source" in given or "urls" not in given:
            raise serializers.ValidationError(_("Give `source` alone, or `urls` and any options."))
        texts = {
            "start_urls": "\n".join(given.pop("urls")),
            "exclusions": "\n".join(given.pop("exclude", [])),
        }
        return given | texts


class SourceJson(serializers.ModelSerializer):
    urls = serializers.ListField(child=serializers.CharField())

    class Meta:
        model = CrawlSource
        fields = ("id", "name", "urls", "collection", "trusted", "next_run")


class CrawlJson(serializers.ModelSerializer):
    totals = serializers.DictField(child=serializers.IntegerField(), help_text="URLs by outcome.")
    reasons = serializers.DictField(child=serializers.IntegerField(), help_text="URLs by reason.")
    waiting = serializers.SerializerMethodField(help_text="URLs found and not yet visited.")
    limit = serializers.CharField(allow_blank=True, help_text="The budget that it reached: pages or bytes.")

    class Meta:
        model = CrawlRun
        fields = (
            "id", "source", "state", "started", "ended", "totals", "reasons", "waiting", "bytes_received",
            "limit", "error",
        )  # fmt: skip

    def get_waiting(self, run: CrawlRun) -> int:
        done, found = run.progress()
        return found - done


class EventJson(serializers.ModelSerializer):
    explanation = serializers.CharField(source="get_reason_display")
    item = serializers.IntegerField(source="item_id", allow_null=True)

    class Meta:
        model = Event
        fields = ("url", "reason", "explanation", "detail", "item")


class SightingJson(serializers.ModelSerializer):
    class Meta:
        model = Sighting
        fields = ("page_url", "file_url", "first_seen", "last_seen", "gone")
