"""`report`."""

from typing import Annotated

from typer import Option

from sortal.cli.options import Data, Format, Model, Output, app


@app.command()
def report(
    model: Model,
    data: Data,
    output: Output = "report.html",
    compare: Annotated[
        str | None, Option(metavar="MODEL", help="A second model, to stand beside the first.")
    ] = None,
    points: Annotated[int, Option(metavar="N", help="Mentions on the map; 0 for no map.")] = 1500,
    format: Format = None,
) -> None:
    """Write a web page of a model's scores and errors on gold data."""
    from sortal.evaluation.report import report
    from sortal.files import STANDARD_STREAM
    from sortal.progress import log

    report(model, data, output, compare=compare, points=points, format=format)
    if output != STANDARD_STREAM:
        log.info(f"Wrote {output}. Open it in a browser.")
