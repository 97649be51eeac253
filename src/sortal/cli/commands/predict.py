"""`predict`."""

import os
import sys
from typing import Annotated

from typer import Argument

import sortal
from sortal.cli.options import Format, Model, Output, app
from sortal.cli.output_options import To
from sortal.files import STANDARD_STREAM, check_inputs


@app.command()
def predict(
    model: Model,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Standard input if none is given.")
    ] = None,
    output: Output = "-",
    to: To = None,
    format: Format = None,
) -> None:
    """Give types and scores to the mentions of each record.

    A terminal gets the text with its mentions in colour. A pipe or a file gets records.
    """
    from sortal.cli.piping import keyboard_rows, predict_as_they_come
    from sortal.formats import read_rows

    check_inputs(inputs or (), output)
    typer = sortal.load(model)
    is_typed_in = not inputs and format is None and os.isatty(0)
    rows = keyboard_rows() if is_typed_in else read_rows(inputs or STANDARD_STREAM, format=format)
    from_files = (record for record, _ in typer.predict_rows(rows))
    records = from_files if inputs else predict_as_they_come(typer, rows)
    if to is None and output == STANDARD_STREAM and sys.stdout.isatty():
        from sortal.cli.terminal import print_typed

        print_typed(records)
    else:
        sortal.write(records, output, format=to)
