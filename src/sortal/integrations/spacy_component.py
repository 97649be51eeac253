"""The spaCy component: `nlp.add_pipe("sortal", config={"model": ...})`."""

import os
import shutil
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sortal.errors import needs_extra
from sortal.records import Mention, Record
from sortal.taxonomy import terminal_types

with needs_extra("parse", "the spaCy component"):
    from spacy.language import Language
    from spacy.tokens import Doc, Span
    from spacy.util import filter_spans, minibatch

# spaCy imports this module for every pipeline, so the rest of Sortal waits until it is used.
if TYPE_CHECKING:
    from sortal.inference.typer import Typer


@Language.factory(  # type: ignore[untyped-decorator]
    "sortal",
    default_config={"spans_key": None, "min_confidence": 0.0, "device": "cpu", "threads": None},
    assigns=["span._.sortal_types", "span._.sortal_scores"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    spans_key: str | None,
    min_confidence: float,
    device: str,
    threads: int | None,
) -> "SortalComponent":
    return SortalComponent(model, spans_key, min_confidence, device, threads)


class SortalComponent:
    """Sets `span._.sortal_types` and `span._.sortal_scores` on `doc.ents`, or on a span group."""

    def __init__(
        self,
        model: str,
        spans_key: str | None,
        min_confidence: float,
        device: str,
        threads: int | None,
    ) -> None:
        self.model = os.path.abspath(model) if os.path.exists(model) else model
        self.spans_key, self.min_confidence = spans_key, min_confidence
        self.device, self.threads = device, threads
        self._by_process: dict[int, Typer] = {}
        _add_extensions()

    @property
    def typer(self) -> "Typer":
        """Loaded on first use, since `from_disk` may yet name another folder.

        Each process of `nlp.pipe` loads its own: a model's threads do not survive a fork.
        """
        from sortal.inference.typer import load

        if (process := os.getpid()) not in self._by_process:
            self._by_process[process] = load(self.model, threads=self.threads, device=self.device)
        return self._by_process[process]

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            given = [self._given_spans(doc) for doc in docs]
            typed = self.typer.predict(
                map(_record, docs, given), min_confidence=self.min_confidence
            )
            for doc, spans, record in zip(docs, given, typed, strict=True):
                if spans is None:
                    self._add_found(doc, record["mentions"])
                else:
                    for span, mention in zip(spans, record["mentions"], strict=True):
                        _annotate(span, mention)
            yield from docs

    def _given_spans(self, doc: Doc) -> list[Span] | None:
        """None asks the model to find them."""
        if self.spans_key is None and doc.has_annotation("ENT_IOB"):
            return list(doc.ents)
        if self.spans_key in doc.spans:
            return [span for span in doc.spans[self.spans_key] if len(span)]
        if self.typer.finds_mentions:
            return None
        place = "doc.ents" if self.spans_key is None else f'doc.spans["{self.spans_key}"]'
        warnings.warn(
            f"Nothing has set {place}, and this Sortal model cannot find mentions. Put a "
            'component that does, such as "ner" or "span_ruler", before "sortal".',
            stacklevel=1,
        )
        return []

    def _add_found(self, doc: Doc, mentions: list[Mention]) -> None:
        spans = []
        for mention in mentions:
            label = max(sorted(terminal_types(mention["types"])), key=mention["scores"].__getitem__)
            span = doc.char_span(mention["start"], mention["end"], label, alignment_mode="expand")
            spans.append(_annotate(span, mention))
        if self.spans_key is None:
            doc.ents = filter_spans(spans)  # two mentions may lie in one token
        else:
            doc.spans[self.spans_key] = spans

    def to_disk(self, path: str | Path, *, exclude: Any = ()) -> None:
        """Copy the model into the pipeline's folder."""
        from sortal.files import replacing
        from sortal.inference.folder import check_destination, read_manifest

        source, target = self.typer.folder, Path(path).resolve()
        read_manifest(source)  # it may have been removed since it was loaded
        check_destination(target)
        files = [it for it in source.iterdir() if it.is_file()]
        with replacing(target) as scratch:
            scratch.mkdir()
            for file in files:
                shutil.copyfile(file, scratch / file.name)

    def from_disk(self, path: str | Path, *, exclude: Any = ()) -> "SortalComponent":
        self.model, self._by_process = os.path.abspath(path), {}
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_process": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _add_extensions()


def _add_extensions() -> None:
    for name in ("sortal_types", "sortal_scores"):
        Span.set_extension(name, default=None, force=True)


def _record(doc: Doc, spans: list[Span] | None) -> Record:
    record: Record = {"text": doc.text}
    if spans is not None:
        record["mentions"] = [{"start": it.start_char, "end": it.end_char} for it in spans]
    return record


def _annotate(span: Span, mention: Mention) -> Span:
    span._.sortal_types, span._.sortal_scores = mention["types"], mention["scores"]
    return span
