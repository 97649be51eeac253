"""`evaluate`."""

import json
from typing import Annotated

from typer import Argument, Option

import sortal
from sortal.cli import tables
from sortal.cli.options import (
    AsJson,
    Data,
    Format,
    MinConfidence,
    Types,
    app,
)


@app.command()
def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="A model, or a file of predictions.")],
    data: Data,
    types: Types = None,
    granularities: Annotated[
        list[int] | None,
        Option("--granularity", metavar="N", min=1, help="Score the next N of --types apart."),
    ] = None,
    min_confidence: MinConfidence = 0,
    find: Annotated[
        bool, Option("--find", help="Score the mentions that the model finds in the bare texts.")
    ] = False,
    as_json: AsJson = False,
    format: Format = None,
) -> None:
    """Score a model, or its predictions, against gold data."""
    scores = sortal.evaluate(
        model,
        data,
        types=types,
        granularities=granularities or (),
        min_confidence=min_confidence,
        find=find,
        format=format,
    )
    print(
        json.dumps(scores, indent=2)
        if as_json
        else (tables.finding if find else tables.scores)(scores)
    )
