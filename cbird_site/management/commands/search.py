import base64
import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from catalog.imports import without
from cbird_site.console import LibraryCommand, positive


class Command(LibraryCommand):
    help = "Search the published items. Words, a query and an example may be combined."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("words", nargs="*", metavar="WORDS")
        parser.add_argument(
            "--query", type=Path, metavar="FILE.json", help="a clause, or a request as the API takes it"
        )
        parser.add_argument(
            "--like", type=Path, metavar="IMAGE", help="find pictures that look like this one"
        )
        parser.add_argument("--limit", type=positive, help="how many results to show (default: 20)")
        parser.add_argument("--json", action="store_true", help="print what the API would answer")

    def handle(
        self, *args: Any, words: list[str], query: Path | None, like: Path | None, **options: Any
    ) -> None:
        # Django REST framework would load all these, which takes longer than the search.
        with without("django.contrib.postgres", "markdown", "pygments", "requests", "yaml"):
            from search.api.representation import answer_json
            from search.errors import BadQuery
            from search.request import answer_request

        request = _request_in(query) if query else {}
        clauses = [request["query"]] if query else []
        if words:
            clauses.append({"type": "words", "text": " ".join(words)})
        if like:
            clauses.append({"type": "similar", "image": base64.b64encode(_read(like)).decode()})
        if not clauses:
            raise CommandError("Give words, --query FILE.json or --like IMAGE.")
        request["query"] = clauses[0] if len(clauses) == 1 else {"type": "all", "clauses": clauses}
        if options["limit"]:
            request["limit"] = options["limit"]
        try:
            answer = answer_request(request)
        except BadQuery as error:
            raise CommandError(
                f"{like}: {error.cause}" if like and error.field.endswith(".image") else error
            ) from None

        if options["json"]:
            self.stdout.write(json.dumps(answer_json(answer), indent=2))
            return
        width = max((len(result.item.name) for result in answer.results), default=0)
        for result in answer.results:
            item = result.item
            moment = "" if item.shot_start is None else f" (at {item.shot_start:.1f} s)"
            line = f"{result.score:4.0%}  {item.pk:>6}  {item.name:<{width}}  {item.title}{moment}"
            self.stdout.write(line.replace("\n", " ").rstrip())
        for note in answer.notes:
            self.stdout.write(note)
        self.stdout.write(
            f"{len(answer.results):,} of {answer.count:,} shown." if answer.count else "Nothing found."
        )


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CommandError(f"{path} cannot be opened ({error.strerror}).") from None


def _request_in(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(_read(path))
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path} is not JSON: {error}") from None
    return content if isinstance(content, dict) and "query" in content else {"query": content}
