"""A trained model, ready to predict."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from tokenizers import Tokenizer

from sortal.display import Prediction
from sortal.errors import SortalError
from sortal.files import PathLike
from sortal.formats import Source, read_rows
from sortal.inference import folder
from sortal.inference.decoding import DECODERS, shown_scores
from sortal.inference.finding import LEAST_SURENESS, find_mentions
from sortal.inference.graphs import Graphs, usable_cores
from sortal.inference.passages import Array, Mapper, report_cuts, run_in_batches
from sortal.inference.readers import WindowReader, make_reader
from sortal.inference.subwords import Subwords
from sortal.records import Record, Row, in_chunks
from sortal.taxonomy import Taxonomy, terminal_types

# Records are read this far ahead, so that passages of like length can share a batch.
_CHUNK_CHARACTERS = 250_000
_CHUNK_CLASSES = 1000
_BATCH_TOKENS = {"cpu": 512, "cuda": 16384}


def load(
    path: PathLike, *, threads: int | None = None, device: str = "cpu", int8: bool = True
) -> "Typer":
    """Open a model folder, or a Hugging Face repository that holds one. No code in it is run.

    threads: by default, all the cores that this process may use.
    int8: on the CPU, use the int8 graph if the model has one.
    """
    if threads is not None and threads < 1:
        raise SortalError(f"threads must be 1 or more, not {threads}.")
    return Typer(folder.locate(path), threads or usable_cores(), device, int8)


class Chunk(NamedTuple):
    """Records, and one row of an output for each of their mentions."""

    records: list[Record]
    rows: Array
    sureness: Array | None = None  # of each span, where the model found them


class Typer:
    """Gives types to the mentions of records, and finds the mentions where none are marked."""

    def __init__(self, path: Path, threads: int, device: str, int8: bool) -> None:
        self.folder, self.manifest = path, folder.read_manifest(path)
        self.taxonomy = Taxonomy(self.manifest.types, self.manifest.descriptions)
        self.decoder = DECODERS[self.manifest.settings.head.kind](self.taxonomy)
        self.threads = threads
        files = self.manifest.graph_files(int8 and device == "cpu")
        self._graphs = Graphs([path / name for name in files], device)
        self._mapper: Mapper = ThreadPoolExecutor(threads).map if threads > 1 else map
        self._batch_tokens = _BATCH_TOKENS[device]
        if self._graphs.widths["logits"] != self.taxonomy.class_count:
            raise folder.damaged(path / folder.MANIFEST, f"its types do not fit {files[-1]}")
        subwords = open_subwords(path, self.manifest)
        self._reader = make_reader(self.manifest.settings.encoder, subwords)
        self.finds_mentions = "tags" in self._graphs.outputs[0]
        # Scores take memory by mention and class, so with many classes a chunk holds less text.
        self._chunk = (
            _CHUNK_CHARACTERS * _CHUNK_CLASSES // max(self.taxonomy.class_count, _CHUNK_CLASSES)
        )

    def predict(self, records: Source, *, min_confidence: float = 0) -> Iterator[Record]:
        """A copy of each record, with `text`, `types` and `scores` set on every mention.

        Takes any iterable of records, or files of them, and reads it as the results are used.
        A record with no `mentions` key gets those that the model finds and gives a type.
        A type that scores under `min_confidence` gives way to its parent, or to no type.
        """
        typed = self.predict_rows(read_rows(records), min_confidence=min_confidence)
        return (record for record, _ in typed)

    def predict_rows(
        self, rows: Iterable[Row], *, min_confidence: float = 0
    ) -> Iterator[tuple[Record, Array]]:
        """`predict` for rows that are already read, with every score: (mentions, classes)."""
        if not 0 <= min_confidence <= 1:
            raise SortalError(f"the least confidence runs from 0 to 1, not {min_confidence}.")
        for records, logits, sureness in self.chunks(rows):
            decode = partial(self.decoder.decode, logits, self.manifest.specificity)
            (types, scores), kept = decode(min_confidence), None
            if sureness is not None:  # a find is judged by its answer before any backing off
                kept = self._worth_keeping(
                    decode()[0] if min_confidence else types, scores, sureness
                )
            shown, past = shown_scores(types, scores, self.taxonomy), 0
            for record in records:
                text, first = record["text"], past
                past += len(given := record["mentions"])
                own = [row for row in range(first, past) if not kept or (kept[row] and types[row])]
                typed = cast(Record, Prediction(record))
                typed["mentions"] = [given[row - first].copy() for row in own]
                for row, mention in zip(own, typed["mentions"], strict=True):
                    mention["text"] = text[mention["start"] : mention["end"]]
                    mention["types"], mention["scores"] = types[row], shown[row]
                yield typed, scores[own] if kept else scores[first:past]

    def _worth_keeping(self, types: list[list[str]], scores: Array, sureness: Array) -> list[bool]:
        """Whether each find is likely enough to have both the right span and a right type."""
        best = (
            max((row.item(self.taxonomy.class_of[it]) for it in terminal_types(own)), default=0)
            for own, row in zip(types, scores, strict=True)
        )
        return [a * b >= LEAST_SURENESS for a, b in zip(sureness.tolist(), best, strict=True)]

    def vectors(self, records: Source) -> Array:
        """What the head sees of each marked mention, in order: (mentions, width)."""
        rows = (row for row in read_rows(records) if row.record.get("mentions"))
        chunks = self.chunks(rows, "vectors")
        return np.concatenate([self._nothing("vectors"), *(chunk.rows for chunk in chunks)])

    def chunks(self, rows: Iterable[Row], output: str = "logits") -> Iterator[Chunk]:
        """The records in order, all with `mentions`, beside their logits or vectors."""
        for chunk in in_chunks(map(self._usable, rows), self._chunk):
            for marked, group in groupby(chunk, lambda record: "mentions" in record):
                yield (self._given if marked else self._found)(list(group), output)
        report_cuts(self._reader)

    def _usable(self, row: Row) -> Record:
        record = row.record
        if "mentions" in record:
            return record
        if not record["text"].strip():
            return record | {"mentions": []}
        if not self.finds_mentions:
            raise SortalError(
                f"{row.where}: no mentions are marked, and this model cannot find them.\n"
                'Give records such as {"text": "Ada wrote.", "mentions": [{"start": 0, "end": 3}]}.'
            )
        return record

    def _given(self, records: list[Record], output: str) -> Chunk:
        if not (passages := self._reader.passages(records)):
            return Chunk(records, self._nothing(output))
        rows = run_in_batches(
            lambda batch: self._graphs.run(batch)[output],
            passages,
            self._reader.pad_id,
            self._batch_tokens,
            self._mapper,
        )
        return Chunk(records, rows)

    def _found(self, records: list[Record], output: str) -> Chunk:
        assert isinstance(self._reader, WindowReader)
        spans, outputs = find_mentions(
            self._graphs, self._reader, records, self._batch_tokens, self._mapper
        )
        marked: list[Record] = [
            record | {"mentions": [{"start": start, "end": end} for start, end in own]}
            for record, own in zip(records, spans, strict=True)
        ]
        return Chunk(marked, outputs[output], outputs["sureness"])

    def _nothing(self, output: str) -> Array:
        return np.zeros((0, self._graphs.widths[output]), dtype=np.float32)


def open_subwords(path: Path, manifest: folder.Manifest) -> Subwords:
    try:
        tokenizer = Tokenizer.from_file(str(path / folder.TOKENIZER))
    except Exception as error:  # the library has no error class of its own
        raise folder.damaged(path / folder.TOKENIZER, error) from None
    return Subwords(tokenizer, manifest.vocabulary)
