"""`train`, `distill` and `tune`."""

import json
import sys
from typing import Annotated

from typer import Argument, Option

import sortal
from sortal.cli import tables
from sortal.cli.options import (
    AsJson,
    Data,
    Encoder,
    Format,
    Overrides,
    Preset,
    Seed,
    Types,
    app,
    parse_settings,
)

NewModel = Annotated[str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")]
Dev = Annotated[
    str | None, Option(metavar="FILE", help="Gold records that pick the best checkpoint.")
]


@app.command()
def train(
    output: NewModel,
    data: Annotated[
        list[str] | None,
        Argument(metavar="[DATA...]", help="None for a model from the names of --types alone."),
    ] = None,
    dev: Dev = None,
    types: Types = None,
    gold: Annotated[
        list[str] | None, Option(metavar="FILE", help="Right labels, which count for more.")
    ] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Go on from this model.")
    ] = None,
    preset: Preset = None,
    objective: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="marginal, clean-only, partial-label, hierarchy, clsc or clsc-printed.",
        ),
    ] = None,
    encoder: Encoder = None,
    seed: Seed = None,
    overrides: Overrides = None,
    format: Format = None,
) -> None:
    """Train a model. Run the same command again to resume an interrupted run."""
    sortal.train(
        data or None,
        output,
        dev=dev,
        gold=gold or (),
        start=start,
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
def distill(
    teacher: Annotated[str, Argument(metavar="TEACHER", help="A model folder.")],
    data: Data,
    output: NewModel,
    dev: Dev = None,
    seed: Seed = None,
    overrides: Overrides = None,
    format: Format = None,
) -> None:
    """Train a small, fast model on a teacher's scores, from any text."""
    settings = parse_settings(overrides)
    sortal.distill(teacher, data, output, dev=dev, seed=seed, settings=settings, format=format)
    print(f"The model is in {output}.", file=sys.stderr)


@app.command()
def tune(
    data: Data,
    dev: Annotated[str, Option(metavar="FILE", help="Gold records that score each trial.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="For the trials and best.toml.")
    ],
    types: Types = None,
    preset: Preset = None,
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
        preset=preset or "default",
        encoder=encoder,
        settings=parse_settings(overrides),
        trials=trials,
        seeds=seeds,
        format=format,
    )
    print(json.dumps(found, indent=2) if as_json else tables.tuning(found))
