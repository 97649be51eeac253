"""The option of the commands that write records in a choice of formats."""

from typing import Annotated

from typer import Option

To = Annotated[
    str | None,
    Option(metavar="NAME", help="Write json, csv or conll. By default the output's suffix says."),
]
