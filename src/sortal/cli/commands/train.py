"""`train` and `tune`."""

import json
import sys
from typing import Annotated

from typer import Option

import sortal
from sortal.cli import tables
from sortal.cli.options import (
    AsJson,
    Data,
    Encoder,
    Format,
    Overrides,
    Preset,
    Types,
    app,
    parse_settings,
)


@app.command()
def train(
    data: Data,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    dev: Annotated[
        str | None, Option(metavar="FILE", help="Gold records that pick the best checkpoint.")
    ] = None,
    types: Types = None,
    preset: Preset = "default",
    objective: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="marginal, clean-only, partial-label, hierarchy, clsc or clsc-printed.",
        ),
    ] = None,
    encoder: Encoder = None,
    seed: Annotated[int | None, Option(metavar="N", help="The random seed.")] = None,
    overrides: Overrides = None,
    format: Format = None,
) -> None:
    """Train a model. Run the same command again to resume an interrupted run."""
    sortal.train(
        data,
        output,
        dev=dev,
        types=types,
        preset=preset,
        objective=objective,
        encoder=encoder,
        seed=seed,
        settings=parse_settings(overrides),
        format=format,
    )
    print(f"The model is in {output}.", file=sys.stderr)


@app.command()
def tune(
    data: Data,
    dev: Annotated[str, Option(metavar="FILE", help="Gold records that score each trial.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="For the trials and best.toml.")
    ],
    types: Types = None,
    preset: Preset = "default",
    encoder: Encoder = None,
    overrides: Overrides = None,
    trials: Annotated[int, Option(metavar="N", help="How many, earlier runs' included.")] = 20,
    seeds: Annotated[int, Option(metavar="N", help="Train the best with this many seeds.")] = 1,
    as_json: AsJson = False,
    format: Format = None,
) -> None:
    """Search for a preset's best settings. Run the same command again to resume."""
    found = sortal.tune(
        data,
        output,
        dev=dev,
        types=types,
        preset=preset,
        encoder=encoder,
        settings=parse_settings(overrides),
        trials=trials,
        seeds=seeds,
        format=format,
    )
    print(json.dumps(found, indent=2) if as_json else tables.tuning(found))
