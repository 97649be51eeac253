"""The commands' arguments. Each is a thin shell on the Python function of the same name."""

import json
import sys
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import sortal
from sortal.cli import tables
from sortal.errors import SortalError
from sortal.files import check_inputs

app = Typer(
    help="Fine-grained entity typing, learned from a knowledge base or a list of names.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Data = Annotated[list[str], Argument(metavar="DATA...", help="Files in any supported format.")]
Output = Annotated[
    str, Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
]
Types = Annotated[
    str | None, Option(metavar="FILE", help="One type a line, optionally a tab and a description.")
]
Format = Annotated[
    str | None, Option(metavar="NAME", help="The input's format, if it is not recognised.")
]
AsJson = Annotated[bool, Option("--json", help="Write JSON.")]
Preset = Annotated[str, Option(metavar="NAME", help="A built-in preset or a TOML file.")]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="A Hugging Face encoder, or word vectors for a paper's preset."),
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, such as training.epochs=3."),
]


def _settings(overrides: list[str] | None) -> dict[str, str]:
    settings = {}
    for override in overrides or ():
        key, equals, value = override.partition("=")
        if not equals:
            raise SortalError(
                f'--set takes KEY=VALUE, such as training.epochs=3, not "{override}".'
            )
        settings[key] = value
    return settings


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"sortal {version('sortal')}")
        raise Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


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
def train(
    data: Data,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="The folder to write.")],
    dev: Annotated[
        str | None, Option(metavar="FILE", help="Gold records that pick the best checkpoint.")
    ] = None,
    types: Types = None,
    preset: Preset = "default",
    objective: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="marginal, clean-only, partial-label, hierarchy, clsc or clsc-printed.",
        ),
    ] = None,
    encoder: Encoder = None,
    seed: Annotated[int | None, Option(metavar="N", help="The random seed.")] = None,
    overrides: Overrides = None,
    format: Format = None,
) -> None:
    """Train a model. Run the same command again to resume an interrupted run."""
    sortal.train(
        data,
        output,
        dev=dev,
        types=types,
        preset=preset,
        objective=objective,
        encoder=encoder,
        seed=seed,
        settings=_settings(overrides),
        format=format,
    )
    print(f"The model is in {output}.", file=sys.stderr)


@app.command()
def evaluate(
    model: Annotated[str, Argument(metavar="MODEL", help="A model, or a file of predictions.")],
    data: Data,
    types: Types = None,
    granularities: Annotated[
        list[int] | None,
        Option("--granularity", metavar="N", min=1, help="Score the next N of --types apart."),
    ] = None,
    as_json: AsJson = False,
    format: Format = None,
) -> None:
    """Score a model, or its predictions, against gold data."""
    scores = sortal.evaluate(
        model, data, types=types, granularities=granularities or (), format=format
    )
    print(json.dumps(scores, indent=2) if as_json else tables.scores(scores))


@app.command()
def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A model folder.")],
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


@app.command()
def inspect(
    data: Data, types: Types = None, as_json: AsJson = False, format: Format = None
) -> None:
    """Show what a data file holds, and its problems by line."""
    facts = sortal.inspect(data, types=types, format=format)
    print(json.dumps(facts, indent=2) if as_json else tables.facts(facts))


@app.command()
def convert(data: Data, output: Output = "-", format: Format = None) -> None:
    """Turn a file of any supported format into Sortal records."""
    check_inputs(data, output)
    sortal.write(sortal.read(data, format=format), output)


@app.command()
def tune(
    data: Data,
    dev: Annotated[str, Option(metavar="FILE", help="Gold records that score each trial.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="FOLDER", help="For the trials and best.toml.")
    ],
    types: Types = None,
    preset: Preset = "default",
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
        preset=preset,
        encoder=encoder,
        settings=_settings(overrides),
        trials=trials,
        seeds=seeds,
        format=format,
    )
    print(json.dumps(found, indent=2) if as_json else tables.tuning(found))
