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
    as_json: AsJson = False,
    format: Format = None,
) -> None:
    """Score a model, or its predictions, against gold data."""
    scores = sortal.evaluate(
        model, data, types=types, granularities=granularities or (), format=format
    )
    print(json.dumps(scores, indent=2) if as_json else tables.scores(scores))
