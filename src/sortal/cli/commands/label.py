"""`label` and `clean`."""

import json
import sys
from typing import Annotated

from typer import Argument, Option

import sortal
from sortal.cli import tables
from sortal.cli.options import (
    AsJson,
    Data,
    Format,
    Model,
    Output,
    Types,
    app,
)


@app.command()
def label(
    corpus: Annotated[list[str], Argument(metavar="CORPUS...", help="Files or folders of text.")],
    output: Output = "-",
    kb: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Names and types: a table, Wikidata JSON or DBpedia triples."),
    ] = None,
    type_map: Annotated[
        str | None, Option(metavar="FILE", help="From the knowledge base's types to yours.")
    ] = None,
    types: Types = None,
    cap: Annotated[int, Option(metavar="N", help="Most mentions an entity; 0 for no cap.")] = 50,
    outside: Annotated[bool, Option(help="Mark unknown names as outside your types.")] = True,
    head_words: Annotated[
        bool, Option("--head-words", help="Label noun phrases by their head word.")
    ] = False,
    definitions: Annotated[
        bool, Option("--definitions", help="Type entities by their page's first sentence.")
    ] = False,
    parser: Annotated[
        str, Option(metavar="NAME", help="The spaCy pipeline for text that has no parse.")
    ] = "en_core_web_sm",
    prune_siblings: Annotated[
        bool, Option("--prune-siblings", help="Replace sibling candidates by their parent.")
    ] = False,
    prune_coarse: Annotated[
        str | None, Option(metavar="MODEL", help="Drop candidates that this model rules out.")
    ] = None,
    prune_min_count: Annotated[
        int, Option(metavar="N", help="Drop types that a document has fewer times.")
    ] = 1,
    language: Annotated[str, Option(metavar="CODE", help="Of Wikidata's names.")] = "en",
    as_json: AsJson = False,
    format: Format = None,
) -> None:
    """Make training records from text and a knowledge base."""
    summary = sortal.label(
        corpus,
        output,
        kb=kb or (),
        type_map=type_map,
        types=types,
        cap=cap,
        outside=outside,
        head_words=head_words,
        definitions=definitions,
        parser=parser,
        prune_siblings=prune_siblings,
        prune_coarse=prune_coarse,
        prune_min_count=prune_min_count,
        language=language,
        format=format,
    )
    shown = json.dumps(summary, indent=2) if as_json else tables.summary(summary)
    print(shown, file=sys.stderr if output == "-" else sys.stdout)


@app.command()
def clean(
    model: Model,
    data: Data,
    output: Output = "-",
    doubtful: Annotated[
        int, Option(metavar="N", min=0, help="How many of the most doubtful labels to list.")
    ] = 20,
    as_json: AsJson = False,
    format: Format = None,
) -> None:
    """Write training data back with each candidate set resolved, and rank the doubtful labels."""
    found = sortal.clean(model, data, output, doubtful=doubtful, format=format)
    shown = json.dumps(found, indent=2) if as_json else tables.cleaning(found)
    print(shown, file=sys.stderr if output == "-" else sys.stdout)
