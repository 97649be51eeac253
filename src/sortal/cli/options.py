"""The application, and the arguments that several commands take."""

from typing import Annotated

from typer import Argument, Exit, Option, Typer

from sortal.errors import SortalError

app = Typer(
    help="Fine-grained entity typing, learned from a knowledge base or a list of names.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Data = Annotated[list[str], Argument(metavar="DATA...", help="Files in any supported format.")]
Model = Annotated[str, Argument(metavar="MODEL", help="A model folder.")]
Output = Annotated[
    str, Option("--output", "-o", metavar="FILE", help="Where to write; - is standard output.")
]
Types = Annotated[
    str | None, Option(metavar="FILE", help="One type a line, optionally a tab and a description.")
]
Format = Annotated[
    str | None, Option(metavar="NAME", help="The input's format, if it is not recognised.")
]
To = Annotated[
    str | None,
    Option(metavar="NAME", help="Write json, csv or conll. By default the output's suffix says."),
]
MinConfidence = Annotated[
    float, Option(metavar="P", help="Back off to the parent, or to no type, below this score.")
]
Seed = Annotated[int | None, Option(metavar="N", help="The random seed.")]
AsJson = Annotated[bool, Option("--json", help="Write JSON.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="A built-in preset or a TOML file.")]
Encoder = Annotated[
    str | None,
    Option(metavar="NAME", help="A Hugging Face encoder, or word vectors for a paper's preset."),
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, such as training.epochs=3."),
]


def parse_settings(overrides: list[str] | None) -> dict[str, str]:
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
