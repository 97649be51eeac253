"""A new store, from data and a vocabulary."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from sqlite3 import Connection

import msgspec

from sortal.annotation.plan import Plan
from sortal.annotation.selection import Choice, choose
from sortal.annotation.store import check_is_new, creating
from sortal.annotation.wordnet import WordNet
from sortal.errors import SortalError, listing
from sortal.files import PathLike
from sortal.formats import Source, read_rows
from sortal.formats.types_file import TypesSource, read_taxonomy
from sortal.inference.typer import Typer, load
from sortal.records import spans_of
from sortal.taxonomy import Taxonomy, type_words


def create(
    data: Source,
    output: PathLike,
    *,
    types: TypesSource | None = None,
    sample: int | None = None,
    solo: bool = False,
    model: Typer | PathLike | None = None,
    order: str = "random",
    proposers: int = 5,
    judges: int = 5,
    agree: int = 3,
    negatives: int = 3,
    same_annotators: bool = False,
    wordnet: PathLike | None = None,
    widen: bool = True,
    seed: int = 0,
    format: str | None = None,
) -> dict[str, int]:
    """Make a store of `sample` mentions, or all, and return counts of what was read and taken.

    By default `proposers` annotators propose each mention's types and `judges` others judge them.
    With `solo`, or with a `model` to make suggestions, each mention gets one answer.
    """
    plan = Plan(
        solo=solo or model is not None,
        suggested=model is not None,
        order=order,
        proposers=proposers,
        judges=judges,
        agree=agree,
        negatives=negatives,
        same_annotators=same_annotators,
        seed=seed,
    )
    plan.check()
    if sample is not None and sample < 1:
        raise SortalError(f"--sample must be at least 1, not {sample}.")
    check_is_new(output)
    typer = model if model is None or isinstance(model, Typer) else load(model)
    taxonomy = _taxonomy(types, typer)
    related = _related_types(taxonomy, WordNet(wordnet)) if widen and not plan.solo else {}
    chosen, counts = choose(read_rows(data, format=format), typer, plan, sample)
    if not chosen:
        raise SortalError(
            "the data has no mentions to annotate.\n"
            "Mark them with `sortal label`, or with `sortal predict` and a model that finds them."
        )
    with creating(output) as database:
        database.execute("INSERT INTO plan VALUES (?)", [_encode(plan)])
        for name in taxonomy.types:
            row = name, taxonomy.descriptions.get(name, ""), json.dumps(related.get(name, []))
            database.execute("INSERT INTO types VALUES (?, ?, ?)", row)
        _insert_mentions(database, chosen)
    return {**counts, "types": len(taxonomy.types), "mentions_to_annotate": len(chosen)}


def _taxonomy(types: TypesSource | None, typer: Typer | None) -> Taxonomy:
    if types is None:
        if typer is None:
            raise SortalError(
                "annotators need a list of types to choose from.\n"
                "Give --types your own, or one from `sortal annotate vocabulary`."
            )
        return typer.taxonomy
    taxonomy = read_taxonomy(types)
    if typer and (unlisted := [it for it in typer.taxonomy.types if it not in taxonomy]):
        raise SortalError(
            f"the model suggests types that --types lacks: {listing(unlisted)}.\n"
            "Add them, or leave --types out."
        )
    return taxonomy


def _related_types(taxonomy: Taxonomy, wordnet: WordNet) -> dict[str, list[str]]:
    """Each type's synonyms and hypernyms among the others, so that serving needs no WordNet."""
    by_noun = defaultdict(list)
    for name in taxonomy.types:
        as_written = name.rpartition("/")[2].lower()  # keeps the hyphen in "co-founder"
        by_noun[as_written if "-" in as_written else type_words(name).replace(" ", "_")].append(
            name
        )
    return {
        name: sorted(it for word in wordnet.related(noun, by_noun) for it in by_noun[word])
        for noun, names in by_noun.items()
        for name in names
    }


def _insert_mentions(database: Connection, chosen: Sequence[Choice]) -> None:
    """The types that the data came with are not kept, so no annotator is swayed by them."""
    for number, record in {it.record_number: it.record for it in chosen}.items():
        row = number, _encode(_without(record, "mentions")), len(set(spans_of(record)))
        database.execute("INSERT INTO records VALUES (?, ?, ?)", row)
    for choice in chosen:
        mention = _without(choice.mention, "types", "scores", "source")
        database.execute(
            "INSERT INTO mentions (record, content, suggestions) VALUES (?, ?, ?)",
            [choice.record_number, _encode(mention), json.dumps(choice.suggestions)],
        )


def _without(fields: Mapping[str, object], *keys: str) -> dict[str, object]:
    return {key: value for key, value in fields.items() if key not in keys}


def _encode(value: object) -> str:
    return msgspec.json.encode(value).decode()
