"""`predict`."""

from typing import Annotated

from typer import Argument

import sortal
from sortal.cli.options import Format, Model, Output, app
from sortal.files import check_inputs


@app.command()
def predict(
    model: Model,
    inputs: Annotated[
        list[str] | None, Argument(metavar="[INPUT...]", help="Standard input if none is given.")
    ] = None,
    output: Output = "-",
    format: Format = None,
) -> None:
    """Give types and scores to the mentions of each record."""
    from sortal.cli.piping import predict_as_they_come
    from sortal.formats import read_rows

    check_inputs(inputs or (), output)
    typer, rows = sortal.load(model), read_rows(inputs or "-", format=format)
    from_files = (record for record, _ in typer.predict_rows(rows))
    sortal.write(from_files if inputs else predict_as_they_come(typer, rows), output)
