"""The shapes of requests and answers, and the OpenAPI document made from them."""

from importlib.metadata import version
from typing import Annotated, Any

import msgspec
from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from msgspec import Meta, Struct

from sortal.records import Record

_REFERENCE = "#/components/schemas/{name}"


class Question(Struct, forbid_unknown_fields=True):
    """Send {"records": [{"text": "Ada wrote.", "mentions": [{"start": 0, "end": 3}]}]}."""

    # Checked one by one, so that the messages are the library's and other fields pass through.
    records: list[
        Annotated[Any, Meta(extra_json_schema={"$ref": _REFERENCE.format(name="Record")})]
    ]
    min_confidence: Annotated[
        float, Meta(ge=0, le=1, description="Back off to the parent, or to no type, below this.")
    ] = 0
    top_scores: Annotated[
        int, Meta(ge=0, le=100, description="Also give the scores of this many leading types.")
    ] = 0


class Answer(Struct):
    """Each record in order, with `text`, `types` and `scores` on every mention."""

    records: list[Record]


class Health(Struct):
    """The server is up, and its model is loaded."""

    status: str
    types: int
    finds_mentions: bool
    waiting: int
    limits: dict[str, int]


class Refusal(Struct):
    """What is wrong, and what to do."""

    detail: str


def content(shape: type[Struct], description: str = "") -> dict[str, Any]:
    schema = {"$ref": _REFERENCE.format(name=shape.__name__)}
    return {
        "description": description or shape.__doc__,
        "content": {"application/json": {"schema": schema}},
    }


def describe(app: FastAPI) -> dict[str, Any]:
    shapes = [Question, Answer, Health, Refusal]
    _, schemas = msgspec.json.schema_components(shapes, ref_template=_REFERENCE)
    document = get_openapi(title="Sortal", version=version("sortal"), routes=app.routes)
    return document | {"components": {"schemas": schemas}}
