"""A trained model, ready to predict."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import onnxruntime
from tokenizers import Tokenizer

from sortal.errors import SortalError
from sortal.files import PathLike
from sortal.formats import Source, read_rows
from sortal.inference import folder
from sortal.inference.decoding import TreeDecoder
from sortal.inference.passages import Array, Batch, run_in_batches
from sortal.inference.readers import make_reader
from sortal.inference.subwords import Subwords
from sortal.progress import log
from sortal.records import Record, Row, in_chunks
from sortal.taxonomy import Taxonomy

# Records are read this far ahead, so that passages of like length can share a batch.
_CHUNK_CHARACTERS = 250_000


def load(path: PathLike) -> "Typer":
    """Open a model folder. Nothing is downloaded, and no code in the folder is run."""
    return Typer(Path(path))


def open_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    # Every batch has its own shape, so a plan kept for each would only grow.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


class Typer:
    """Gives types to the mentions of records."""

    def __init__(self, path: Path) -> None:
        self.manifest = folder.read_manifest(path)
        self.taxonomy = Taxonomy(self.manifest.types, self.manifest.descriptions)
        try:
            tokenizer = Tokenizer.from_file(str(opening := path / folder.TOKENIZER))
            self._session = open_graph(opening := path / folder.GRAPH)
        except Exception as error:  # neither library has a common error class
            raise folder.damaged(opening, error) from None
        if self._session.get_outputs()[0].shape[1] != self.taxonomy.class_count:
            raise folder.damaged(path / folder.MANIFEST, f"its types do not fit {folder.GRAPH}")
        subwords = Subwords(tokenizer, self.manifest.vocabulary)
        self._reader = make_reader(self.manifest.settings.encoder, subwords)
        self._decoder = TreeDecoder(self.taxonomy)

    def predict(self, records: Source) -> Iterator[Record]:
        """A copy of each record, with `text`, `types` and `scores` set on every mention.

        Takes any iterable of records, or files of them, and reads it as the results are used.
        """
        return self.predict_rows(read_rows(records))

    def predict_rows(self, rows: Iterable[Row]) -> Iterator[Record]:
        """`predict` for rows that are already read."""
        clipped = self._reader.clipped
        for chunk in in_chunks(map(_with_mentions, rows), _CHUNK_CHARACTERS):
            yield from self._predict_chunk(chunk)
        if clipped := self._reader.clipped - clipped:
            log.warning(f"Mentions too long for the encoder, typed by their start: {clipped:,}.")

    def _predict_chunk(self, records: list[Record]) -> Iterator[Record]:
        results = []
        if passages := self._reader.passages(records):
            logits = run_in_batches(self._run, passages, self._reader.pad_id)
            results = self._decoder.decode(logits, self.manifest.specificity)
        answers = iter(results)
        for record in records:
            typed = record.copy()
            typed["mentions"] = [mention.copy() for mention in record.get("mentions", ())]
            for mention in typed["mentions"]:
                mention["text"] = record["text"][mention["start"] : mention["end"]]
                mention["types"], mention["scores"] = next(answers)
            yield typed

    def _run(self, batch: Batch) -> Array:
        logits: Array = self._session.run(["logits"], batch)[0]
        return logits


def _with_mentions(row: Row) -> Record:
    if "mentions" not in row.record and row.record["text"].strip():
        raise SortalError(
            f"{row.where}: no mentions are marked, and this model cannot find them.\n"
            'Give records such as {"text": "Ada wrote.", "mentions": [{"start": 0, "end": 3}]}.'
        )
    return row.record
