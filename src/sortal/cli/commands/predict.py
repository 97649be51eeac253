"""`predict`."""

import os
import sys
from typing import Annotated

from typer import Argument, Option

import sortal
from sortal.cli.options import Format, MinConfidence, Model, Output, To, app
from sortal.files import STANDARD_STREAM, check_inputs


@app.command()
def predict(
    model: Model,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Standard input if none is given.")
    ] = None,
    output: Output = "-",
    to: To = None,
    min_confidence: MinConfidence = 0,
    device: Annotated[str, Option(metavar="NAME", help="cpu or cuda.")] = "cpu",
    format: Format = None,
) -> None:
    """Give types and scores to mentions, and find them in text that has none marked.

    A terminal gets the text with its mentions in colour. A pipe or a file gets records.
    """
    from sortal.cli.piping import as_they_come, keyboard_rows
    from sortal.formats import read_rows

    check_inputs(inputs or (), output)
    typer = sortal.load(model, device=device)
    is_typed_in = not inputs and format is None and os.isatty(0)
    rows = keyboard_rows() if is_typed_in else read_rows(inputs or STANDARD_STREAM, format=format)
    runs = [rows] if inputs else as_they_come(rows)
    records = (
        record
        for run in runs
        for record, _ in typer.predict_rows(run, min_confidence=min_confidence)
    )
    if to is None and output == STANDARD_STREAM and sys.stdout.isatty():
        from sortal.cli.terminal import print_typed

        print_typed(records)
    else:
        sortal.write(records, output, format=to)
