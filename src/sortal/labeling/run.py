"""`label`: the steps from a corpus and a knowledge base to training records, in order."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sortal.errors import SortalError, listing
from sortal.files import STANDARD_STREAM, PathLike, check_inputs
from sortal.formats import Source, named_files, read, write
from sortal.formats.types_file import TypesSource, read_taxonomy
from sortal.inference.typer import load
from sortal.labeling.head_words import add_definitions
from sortal.labeling.kb import KnowledgeBase
from sortal.labeling.kb.reading import read_knowledge_base
from sortal.labeling.labels import Labelled
from sortal.labeling.letter_case import free_letter_case
from sortal.labeling.parses import Parser
from sortal.labeling.selection import Selector
from sortal.labeling.steps import Steps
from sortal.labeling.summary import Summary
from sortal.labeling.type_map import TypeMap
from sortal.progress import progress_bar
from sortal.records import OTHER, Record
from sortal.taxonomy import with_ancestors


def label(
    corpus: Source,
    output: PathLike,
    *,
    kb: PathLike | Iterable[PathLike] = (),
    type_map: PathLike | None = None,
    types: TypesSource | None = None,
    cap: int = 50,
    outside: bool = True,
    head_words: bool = False,
    definitions: bool = False,
    parser: PathLike = "en_core_web_sm",
    prune_siblings: bool = False,
    prune_coarse: PathLike | None = None,
    prune_min_count: int = 1,
    language: str = "en",
    format: str | None = None,
    spread: Callable[[Steps, Counter[str]], Iterable[Labelled]] | None = None,
) -> dict[str, Any]:
    """Write the corpus's records that hold a mention, with candidate types, and return a summary.

    kb: tables of names and types, Wikidata JSON dumps, or DBpedia N-Triples.
    type_map: a table from the knowledge base's types to yours. types: your list of types.
    cap: the most mentions of one entity; 0 for no cap.
    outside: also mark names that the knowledge base lacks, as of no type.
    head_words, definitions: also label by nouns, with given parses or the spaCy pipeline `parser`.
    prune_*: the rules of Gillick et al. 2014; `prune_coarse` is a model folder.
    spread: runs the steps over the corpus in place of this process, as Ray does.
    """
    bases = [kb] if isinstance(kb, str | os.PathLike) else list(kb)
    if not (bases or head_words or definitions):
        raise SortalError("there is nothing to label with. Give --kb, a table of names and types.")
    if (head_words or definitions) and types is None and type_map is None:
        raise SortalError("nouns need --types or --type-map, to say which of them name a type.")
    if cap < 0:
        raise SortalError(f"the cap cannot be {cap}. Give a count, or 0 for no cap.")
    if definitions and not spread and not isinstance(corpus, str | os.PathLike):
        corpus = list(corpus)  # it is read twice
    paths = named_files(corpus) + named_files([*bases, type_map, types])
    if definitions and STANDARD_STREAM in paths:
        raise SortalError("definitions need the corpus as files, since it is read twice.")
    check_inputs(paths, output)

    listed = read_taxonomy(types) if types is not None else None
    mapping, summary, nouns = TypeMap(type_map, listed), Summary(), Parser(os.fspath(parser))
    coarse_model = load(prune_coarse) if prune_coarse is not None else None
    base = read_knowledge_base(bases, language=language, has_type_map=type_map is not None)
    if definitions:
        pages = _with_progress(read(corpus, format=format), "Reading definitions")
        summary.counts["definitions"] = add_definitions(pages, nouns, mapping, base)
    records = free_letter_case(base, read(corpus, format=format))
    base.finish(mapping)
    if bases and not base.entities:
        raise _no_entity_typed(mapping)
    summary.counts.update(
        entities=base.entities,
        entities_without_types=base.untyped,
        names=base.names.added - base.freed,
        names_in_any_case=base.freed,
        names_refused=base.names.refused,
    )
    all_types = with_ancestors(listed.types if listed else base.types)

    steps = Steps(
        base=base,
        mapping=mapping,
        all_types=all_types,
        nouns=nouns if head_words else None,
        coarse_model=coarse_model,
        prune_siblings=prune_siblings,
        prune_min_count=prune_min_count,
    )
    if spread:
        stream = spread(steps, summary.counts)
    else:
        stream = steps.run(_with_progress(records, "Labelling"), summary.counts)
    selected = Selector(summary.counts, cap, outside, OTHER in all_types).select(stream)
    write(_refusing_nothing(summary.watch(selected), summary, base), output, format="json")
    return summary.figures(all_types - {OTHER}, mapping)


def _with_progress(records: Iterable[Record], description: str) -> Iterator[Record]:
    with progress_bar(description, "records") as bar:
        for record in records:
            bar.update()
            yield record


def _no_entity_typed(mapping: TypeMap) -> SortalError:
    if mapping.left_out:
        cause = f"--types lists none of its types, such as {listing(mapping.left_out, 3)}"
    elif mapping.unmapped:
        cause = f"the type map has none of its types, such as {listing(mapping.unmapped, 3)}"
    else:
        cause = "it has no row with a type"
    return SortalError(
        f"no entity of the knowledge base has one of your types: {cause}.\n"
        "Give a --type-map from its types to yours."
    )


def _refusing_nothing(
    records: Iterable[Record], summary: Summary, base: KnowledgeBase
) -> Iterator[Record]:
    """Fails at the end of the stream, before the output takes its place."""
    yield from records
    if summary.counts["dropped_by_pruning"] and not summary.labelled:
        raise SortalError("pruning left no mention. Use fewer rules, or a lower minimum count.")
    if not summary.labelled:
        raise SortalError(
            f"nothing matched: none of the knowledge base's {base.names.added:,} names is in the "
            f"corpus's {summary.counts['records_read']:,} records.\n"
            "Check that names come first and types second. A name with capitals matches only as "
            "it is written; one in lower case matches in any case."
        )
