"""`serve`."""

from typing import Annotated

from typer import Option

from sortal.cli.options import Model, app

Host = Annotated[
    str, Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets other machines in.")
]
Port = Annotated[int, Option(metavar="N", help="0 takes any free port.")]


@app.command()
def serve(
    model: Model,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    max_waiting: Annotated[
        int, Option(metavar="N", help="Answer 503 while this many requests are waiting.")
    ] = 256,
) -> None:
    """Predict over HTTP, with a page to try the model on."""
    from sortal.integrations.http import run

    run.serve(model, host=host, port=port, max_waiting=max_waiting)
