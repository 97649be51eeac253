"""`inspect` and `convert`."""

import json

import sortal
from sortal.cli import tables
from sortal.cli.options import (
    AsJson,
    Data,
    Format,
    Output,
    To,
    Types,
    app,
)
from sortal.files import check_inputs


@app.command()
def inspect(
    data: Data, types: Types = None, as_json: AsJson = False, format: Format = None
) -> None:
    """Show what a data file holds, and its problems by line."""
    facts = sortal.inspect(data, types=types, format=format)
    print(json.dumps(facts, indent=2) if as_json else tables.facts(facts))


@app.command()
def convert(data: Data, output: Output = "-", to: To = None, format: Format = None) -> None:
    """Turn a file of any supported format into Sortal records, CSV or CoNLL."""
    check_inputs(data, output)
    sortal.write(sortal.read(data, format=format), output, format=to)
