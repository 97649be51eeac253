"""`annotate` and its steps."""

import json
import sys
from typing import Annotated, Any

from typer import Argument, Option, Typer

from sortal.cli.commands.serve import Host, Port
from sortal.cli.options import AsJson, Data, Format, Output, Types, app
from sortal.files import check_inputs

steps = Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(steps, name="annotate", help="Collect gold types from people, in a browser.")

Store = Annotated[str, Argument(metavar="STORE", help="The file that `create` made.")]
WordNet = Annotated[
    str | None, Option(metavar="FOLDER", help="WordNet's files, if not /usr/share/wordnet.")
]


def _number(help: str) -> Any:
    return Option(metavar="N", help=help)


@steps.command()
def vocabulary(
    data: Data,
    output: Output = "-",
    nouns: Annotated[
        str | None, Option(metavar="FILE", help="One singular noun a line, in place of WordNet's.")
    ] = None,
    wordnet: WordNet = None,
    vectors: Annotated[
        str | None, Option(metavar="NAME", help="A word vectors file, or a spaCy pipeline.")
    ] = None,
    min_count: Annotated[int, _number("Keep nouns that the data has this often.")] = 5,
    top_words: Annotated[int, _number("Keep nouns among this many first vectors.")] = 40_000,
    format: Format = None,
) -> None:
    """Make a types file of the nouns that are common in the data."""
    from sortal import annotation

    check_inputs(data, output)
    counts = annotation.build_vocabulary(
        data,
        output,
        nouns=nouns,
        wordnet=wordnet,
        vectors=vectors,
        min_count=min_count,
        top_words=top_words,
        format=format,
    )
    print(_in_words(counts), file=sys.stderr)


@steps.command()
def create(
    data: Data,
    output: Annotated[str, Option("--output", "-o", metavar="STORE", help="A new SQLite file.")],
    types: Types = None,
    sample: Annotated[int | None, _number("Take this many mentions, not all.")] = None,
    solo: Annotated[bool, Option("--solo", help="One person, one round.")] = False,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="Suggest its types. Implies --solo.")
    ] = None,
    order: Annotated[
        str, Option(metavar="NAME", help="random, for a test set, or uncertain, for training.")
    ] = "random",
    proposers: Annotated[int, _number("Annotators for each mention in round one.")] = 5,
    judges: Annotated[int, _number("Annotators for each mention in round two.")] = 5,
    agree: Annotated[int, _number("Keep the types that this many judges choose.")] = 3,
    negatives: Annotated[int, _number("Random types added in round two.")] = 3,
    same_annotators: Annotated[
        bool, Option("--same-annotators", help="Let a mention's proposers judge it too.")
    ] = False,
    wordnet: WordNet = None,
    widen: Annotated[bool, Option(help="Add WordNet's synonyms and hypernyms.")] = True,
    seed: Annotated[int, _number("For the sample and the negatives.")] = 0,
    format: Format = None,
) -> None:
    """Choose the mentions to annotate, and make their store."""
    from sortal import annotation

    counts = annotation.create(
        data,
        output,
        types=types,
        sample=sample,
        solo=solo,
        model=model,
        order=order,
        proposers=proposers,
        judges=judges,
        agree=agree,
        negatives=negatives,
        same_annotators=same_annotators,
        wordnet=wordnet,
        widen=widen,
        seed=seed,
        format=format,
    )
    print(_in_words(counts), file=sys.stderr)


@steps.command()
def serve(
    store: Store,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    annotators: Annotated[
        list[str] | None,
        Option("--annotator", metavar="NAME", help="Print a link for each, and admit only them."),
    ] = None,
) -> None:
    """Open the annotators' page."""
    from sortal import annotation

    annotation.serve(store, host=host, port=port, annotators=annotators or ())


@steps.command()
def status(store: Store, as_json: AsJson = False) -> None:
    """Show the progress, the agreement, and each annotator's answers."""
    from sortal import annotation

    summary = annotation.status(store)
    print(json.dumps(summary, indent=2) if as_json else _in_words(summary))


@steps.command()
def export(store: Store, output: Output = "-") -> None:
    """Write the finished mentions as records for `train` and `evaluate`."""
    from sortal import annotation

    print(_in_words(annotation.export(store, output)), file=sys.stderr)


def _in_words(figures: dict[str, Any]) -> str:
    lines = [
        f"{key.replace('_', ' ').capitalize():<26}{_shown(value):>10}"
        for key, value in figures.items()
        if key != "annotators"
    ]
    for name, counts in figures.get("annotators", {}).items():
        lines.append(f"{name}: " + ", ".join(f"{n:,} {it}" for it, n in counts.items()))
    return "\n".join(lines)


def _shown(value: object) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.3f}"
    return str(value or "undefined")
