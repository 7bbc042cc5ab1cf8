"""The OpenAPI 3 description, drawn from the views, the list of clauses and the typed dictionaries."""

import inspect
import threading
from functools import cache
from typing import Any, get_args, get_origin, get_type_hints, is_typeddict

from drf_spectacular.extensions import OpenApiAuthenticationExtension, OpenApiSerializerFieldExtension
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.plumbing import ResolvedComponent, resolve_type_hint
from drf_spectacular.settings import patched_settings

from search.api import examples, representation
from search.api.faults import Fault
from search.clauses import CLAUSES, clause_class

Json = dict[str, Any]

INTRODUCTION = """Reading and searching published items needs no token. To write, make one in the admin, under \
API tokens, and send it as `Authorization: Bearer TOKEN`; it has the role of its user.

Positions are fractions of the upright picture, from its top-left corner: a point is `[x, y]`, and a box \
`[x, y, width, height]`. Angles are degrees, counter-clockwise as seen on screen. Times are seconds.

A refusal has a 4xx status, and names the `field` at fault and the cause."""

_SETTINGS = {
    "TITLE": "C-BIRD",
    "VERSION": "1",
    "DESCRIPTION": INTRODUCTION,
    "COMPONENT_SPLIT_REQUEST": True,  # or files would be described as URLs
    "COMPONENT_SPLIT_PATCH": False,
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
}
_REFUSALS = {
    "400": "The request is faulty.",
    "401": "A token is needed, or the one given is unknown.",
    "403": "The token's role does not allow it.",
    "404": "There is no such thing.",
    "413": "The request is too large.",
    "415": "The body is of another media type.",
    "429": "Too many requests; see Retry-After.",
}
_MEANINGS = {"200": "Done.", "201": "Made.", "202": "Started.", "409": "It has changed in the meantime."}
_generating = threading.Lock()


def ref(name: str) -> Json:
    return {"$ref": f"#/components/schemas/{name}"}


class _Bearer(OpenApiAuthenticationExtension):
    target_class = "search.api.endpoint.TokenAuthentication"
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> Json:
        return {"type": "http", "scheme": "bearer"}


class _ClauseField(OpenApiSerializerFieldExtension):
    target_class = "search.clauses.logic.ClauseField"

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> Json:
        union = ResolvedComponent("Clause", ResolvedComponent.SCHEMA, {}, "Clause")
        if union not in auto_schema.registry:
            auto_schema.registry.register(union)  # first, since clauses hold clauses
            refs = {name: _register_clause(name, auto_schema) for name in CLAUSES}
            union.schema = {
                "oneOf": list(refs.values()),
                "discriminator": {
                    "propertyName": "type",
                    "mapping": {name: refs[name]["$ref"] for name in refs},
                },
            }
            auto_schema.resolve_serializer(Fault, "response")
        return union.ref


class _Numbers(OpenApiSerializerFieldExtension):
    target_class = "search.clauses.fields.BoxField"
    length = 4

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> Json:
        fraction = {"type": "number", "minimum": 0, "maximum": 1}
        return {"type": "array", "items": fraction, "minItems": self.length, "maxItems": self.length}


class _Point(_Numbers):
    target_class = "search.clauses.regions.PointField"
    length = 2


class _Color(OpenApiSerializerFieldExtension):
    target_class = "search.clauses.fields.Color"

    def map_serializer_field(self, auto_schema: Any, direction: Any) -> Json:
        return {"type": "string", "pattern": "^#?([0-9a-fA-F]{3}){1,2}$", "example": "#3366cc"}


def clause_component(name: str) -> str:
    return f"{name.title().replace('_', '')}Clause"


def _register_clause(name: str, auto_schema: Any) -> Json:
    kind = clause_class(name)
    schema = auto_schema._map_serializer(kind, "request")
    schema["properties"]["type"] = {"type": "string", "enum": [name]}
    schema |= {"description": inspect.getdoc(kind), "example": examples.clause(name)}
    component = ResolvedComponent(clause_component(name), ResolvedComponent.SCHEMA, schema, kind)
    auto_schema.registry.register(component)
    return component.ref


@cache
def document() -> Json:
    with _generating, patched_settings(_SETTINGS):
        made = SchemaGenerator().get_schema(public=True)
    schemas = made["components"]["schemas"]
    for name, schema in schemas.items():
        if name.endswith(("Request", "Clause")) and "properties" in schema:
            schema["additionalProperties"] = False
    for name, kind in vars(representation).items():
        if is_typeddict(kind):
            schemas[name.removesuffix("Json")] = _object(kind)
    for name, example in examples.ANSWERS.items():
        schemas[name]["example"] = example
    made["paths"]["/api/v1/items/{id}/regions.png"] = {"get": _label_map()}
    made["paths"]["/api/v1/search/"]["post"]["requestBody"]["content"]["application/json"]["examples"] = {
        name: {"value": {"query": examples.clause(name), "limit": 20}} for name in CLAUSES
    }
    for path, operations in made["paths"].items():
        for operation in operations.values():
            _add_refusals(path, operation)
    # What is open to all comes first.
    made["paths"] = dict(sorted(made["paths"].items(), key=lambda each: _needs_token(each[1])))
    return made


def _needs_token(operations: Json) -> bool:
    return all({} not in operation["security"] for operation in operations.values())


def _object(kind: Any) -> Json:
    properties = {name: _type(hint) for name, hint in get_type_hints(kind).items()}
    required = [name for name in properties if name in kind.__required_keys__]
    return {"type": "object", "properties": properties, "required": required}


def _type(hint: Any) -> Json:
    """Like drf-spectacular's own, but it refers to typed dictionaries by name, so that clients get one class each."""
    if is_typeddict(hint):
        return ref(hint.__name__.removesuffix("Json"))
    if get_origin(hint) is list:
        return {"type": "array", "items": _type(get_args(hint)[0])}
    if type(None) in get_args(hint):
        inner = _type(get_args(hint)[0])
        return {**({"allOf": [inner]} if "$ref" in inner else inner), "nullable": True}
    return dict(resolve_type_hint(hint))


def _label_map() -> Json:
    """It is served by a plain Django view, which the generator does not see."""
    whole = {"type": "integer", "minimum": 0}
    picture = {"image/png": {"schema": {"type": "string", "format": "binary"}}}
    return {
        "operationId": "read_regions",
        "summary": "Read an item's regions",
        "description": "The label map of its regions: one grey level a region.",
        "tags": ["Items"],
        "security": [{}],
        "parameters": [
            {"in": "path", "name": "id", "required": True, "schema": whole},
            {"in": "query", "name": "frame", "schema": whole, "description": "Which of a shot's key frames."},
        ],
        "responses": {"200": {"content": picture}},
    }


def _add_refusals(path: str, operation: Json) -> None:
    responses, has_body = operation["responses"], "requestBody" in operation
    applies = {"404": "{" in path, "413": has_body, "415": has_body}
    for status, meaning in _REFUSALS.items():
        if applies.get(status, True):
            responses[status] = {
                "description": meaning,
                "content": {"application/json": {"schema": ref("Fault")}},
            }
    for status, response in responses.items():
        response["description"] = response.get("description") or _MEANINGS.get(status, "")
    operation["responses"] = dict(sorted(responses.items()))
