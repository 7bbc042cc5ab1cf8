"""The schema over HTTP, and a page for people that is drawn from it, with no script."""

import json
import re
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from search.api.schema import Json, clause_component, document
from search.clauses import CLAUSES


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    is_required: bool
    text: str


@dataclass(frozen=True)
class Entry:
    """An operation, a clause or an object."""

    anchor: str
    title: str
    paragraphs: list[SafeString]
    fields: list[Field]
    examples: list[str]
    line: str = ""
    needs_token: bool = False
    answers: str = ""


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    return JsonResponse(document())


@require_safe
def page(request: HttpRequest) -> HttpResponse:
    objects = dict(document()["components"]["schemas"])
    operations = [
        _operation(method, path, operation)
        for path, methods in document()["paths"].items()
        for method, operation in methods.items()
    ]
    clauses = [_object(clause_component(name), name, objects.pop(clause_component(name))) for name in CLAUSES]
    del objects["Clause"]
    sections = [
        ("operations", _("Operations"), operations),
        ("Clause", _("Clauses"), clauses),
        ("objects", _("Objects"), [_object(name, name, objects[name]) for name in sorted(objects)]),
    ]
    introduction = _paragraphs(document()["info"]["description"])
    return render(request, "api/reference.html", {"introduction": introduction, "sections": sections})


def _operation(method: str, path: str, operation: Json) -> Entry:
    fields = [
        _field(each["name"], {**each["schema"], **each}, each.get("required", False))
        for each in operation.get("parameters", ())
    ]
    shown = []
    for media_type, body in operation.get("requestBody", {}).get("content", {}).items():
        fields += _fields(document()["components"]["schemas"][_name(body["schema"])])
        shown += [_written(example["value"]) for example in body.get("examples", {}).values()][:2]
        path += "" if media_type == "application/json" else f" ({media_type})"
    answers = [
        (status, _kind(response["content"]["application/json"]["schema"]) if is_json else "")
        for status, response in operation["responses"].items()
        if status < "300"
        for is_json in ["application/json" in response.get("content", {})]
    ]
    return Entry(
        operation["operationId"],
        operation.get("summary") or re.split("[.,:]", operation.get("description", path))[0],
        _paragraphs(operation.get("description", "")),
        fields,
        shown,
        line=f"{method.upper()} {path}",
        needs_token={} not in operation["security"],
        answers=format_html_join(", ", "{} {}", answers),
    )


def _object(anchor: str, title: str, described: Json) -> Entry:
    shown = [_written(described["example"])] if "example" in described else []
    return Entry(anchor, title, _paragraphs(described.get("description", "")), _fields(described), shown)


def _fields(described: Json) -> list[Field]:
    required = described.get("required", ())
    return [_field(name, each, name in required) for name, each in described.get("properties", {}).items()]


def _field(name: str, described: Json, is_required: bool) -> Field:
    text = described.get("description", "")
    if "default" in described:
        text += " " + _("Default: `%s`.") % json.dumps(described["default"])
    return Field(name, _kind(described), is_required, _prose(text))


def _kind(described: Json) -> str:
    described = {**described, **described.get("allOf", [{}])[0]}
    if "$ref" in described:
        kind = format_html('<a href="#{0}">{0}</a>', _name(described))
    elif "enum" in described:
        kind = escape(" | ".join(map(json.dumps, described["enum"])))
    elif "items" in described:
        kind = format_html("[{}]", _kind(described["items"]))
    else:
        kind = escape("file" if described.get("format") == "binary" else described.get("type", "any"))
        if "minimum" in described and described.get("maximum", 2**31) < 2**31 - 1:
            kind = format_html("{} {}…{}", kind, described["minimum"], described["maximum"])
    return format_html("{} | null", kind) if described.get("nullable") else kind


def _name(reference: Json) -> str:
    return reference["$ref"].rpartition("/")[2]


def _paragraphs(text: str) -> list[SafeString]:
    return [_prose(paragraph) for paragraph in text.split("\n\n") if paragraph]


def _prose(text: str) -> SafeString:
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", escape(text)))


def _written(example: Any) -> str:
    return json.dumps(example, ensure_ascii=False)
