"""The OpenAPI document, made from the routes' annotations so that it cannot drift from them."""

import inspect
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from aiohttp import web
from pydantic import TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from kairo_bot.api.routing import MEGABYTE, Failure, Route
from kairo_bot.core.investigation import Step
from kairo_bot.senders import WEBHOOK_SENDERS

Json = dict[str, Any]

_ABOUT = (
    "Kairo answers an alert with what your team learned the last time. In a request, null or an empty string "
    "means unknown, a number is accepted for a string, and secrets in text are masked before it is stored."
)
_SIGNED = " In place of the token, a sender may sign the body with its own secret."
_PATH_VALUES = {"sender": {"enum": list(WEBHOOK_SENDERS)}}
_RESUME = {"name": "Last-Event-ID", "in": "header", "schema": {"type": "integer", "minimum": 0}}
_FAILURES = {
    400: "The request is wrong; the error names each bad field.",
    401: "The token is missing or wrong.",
    403: "That channel gets no memory.",
    404: "There is no such thing, or it is private.",
    503: "Kairo is overloaded, or something that it needs is down. See `Retry-After`.",
}


def document(routes: Sequence[Route]) -> Json:
    used: list[tuple[Any, JsonSchemaMode]] = [(Failure, "serialization"), (Step, "serialization")]
    for route in routes:
        used += [(route.types["body"], "validation")] if "body" in route.types else []
        used += [] if _is_raw(route) else [(route.types["return"], "serialization")]
    found, shared = TypeAdapter.json_schemas(
        [(kind, mode, TypeAdapter(kind)) for kind, mode in used], ref_template="#/components/schemas/{model}"
    )
    paths: dict[str, Json] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, found)
    return {
        "openapi": "3.1.0",
        "info": {"title": "Kairo", "version": version("kairo-bot"), "description": _ABOUT},
        "security": [{"bearer": []}, {"basic": []}],
        "paths": paths,
        "components": {
            "schemas": shared["$defs"],
            "securitySchemes": {
                "bearer": {"type": "http", "scheme": "bearer", "description": "KAIRO_API_TOKEN"},
                "basic": {"type": "http", "scheme": "basic", "description": "KAIRO_API_TOKEN as the password"},
            },
        },
    }


def _operation(route: Route, schemas: dict[tuple[Any, JsonSchemaMode], Json]) -> Json:
    types, about = route.types, inspect.getdoc(route.run) or ""
    answer: Json = (
        {route.media_type: {"schema": {"type": "string"}}}
        if _is_raw(route)
        else _json(schemas[types["return"], "serialization"])
    )
    operation: Json = {
        "operationId": "_".join([route.method.lower(), *re.findall("[a-z]+", route.path.removeprefix("/api"))]),
        "summary": about.partition("\n")[0].partition(". ")[0].rstrip("."),
        "description": about + _SIGNED * bool(route.signed),
        "parameters": _parameters(route),
        "responses": {"200": {"description": "The answer.", "content": answer}},
    }
    failures = {} if route.public else dict(_FAILURES)
    if route.method == "POST":
        body = schemas[types["body"], "validation"] if "body" in types else {"type": "object"}
        operation["requestBody"] = {"required": True, "content": _json(body)}
        failures[413] = f"The body is over {route.max_bytes // MEGABYTE} MB."
    for status, meaning in sorted(failures.items()):
        content = _json(schemas[Failure, "serialization"])
        operation["responses"][str(status)] = {"description": meaning, "content": content}
    if "text/event-stream" in answer:
        operation["parameters"].append(_RESUME)
        step = {"contentMediaType": "application/json", "contentSchema": schemas[Step, "serialization"]}
        fields = {"id": {"type": "string"}, "data": {"type": "string", **step}}
        answer[route.media_type]["schema"] = {"description": "Each event.", "type": "object", "properties": fields}
        operation["responses"]["204"] = {"description": "There will be no more events."}
    if route.healthy:
        operation["responses"]["503"] = {"description": "The answer is no.", "content": answer}
    return operation | ({"security": []} if route.public else {})


def _parameters(route: Route) -> list[Json]:
    found = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"} | _PATH_VALUES.get(name, {})}
        for name in re.findall(r"\{(\w+)\}", route.path)
    ]
    query = route.types["query"].model_json_schema() if "query" in route.types else {}
    for name, schema in query.get("properties", {}).items():
        # A query cannot say null; it leaves the parameter out.
        value = schema["anyOf"][0] if schema.get("default", "") is None else schema
        where = {"name": name, "in": "query", "required": name in query.get("required", ())}
        found.append(where | {"description": schema.get("description", schema["title"]), "schema": value})
    return found


def _is_raw(route: Route) -> bool:
    return route.types["return"] in (web.StreamResponse, web.Response)


def _json(schema: Json) -> Json:
    return {"application/json": {"schema": schema}}
