"""A trained model, ready to predict."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from sortal.errors import SortalError
from sortal.files import PathLike
from sortal.formats import Source, read_rows
from sortal.inference import folder
from sortal.inference.decoding import DECODERS, shown_scores
from sortal.inference.passages import Array, report_cuts, run_in_batches
from sortal.inference.readers import make_reader
from sortal.inference.subwords import Subwords
from sortal.records import Record, Row, in_chunks
from sortal.taxonomy import Taxonomy

# Records are read this far ahead, so that passages of like length can share a batch.
_CHUNK_CHARACTERS = 250_000
_CHUNK_CLASSES = 1000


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
        # Scores take memory by mention and class, so with many classes a chunk holds less text.
        self._chunk = (
            _CHUNK_CHARACTERS * _CHUNK_CLASSES // max(self.taxonomy.class_count, _CHUNK_CLASSES)
        )
        if self._session.get_outputs()[-1].shape[1] != self.taxonomy.class_count:
            raise folder.damaged(path / folder.MANIFEST, f"its types do not fit {folder.GRAPH}")
        subwords = Subwords(tokenizer, self.manifest.vocabulary)
        self._reader = make_reader(self.manifest.settings.encoder, subwords)
        self._decoder = DECODERS[self.manifest.settings.head.kind](self.taxonomy)

    def predict(self, records: Source) -> Iterator[Record]:
        """A copy of each record, with `text`, `types` and `scores` set on every mention.

        Takes any iterable of records, or files of them, and reads it as the results are used.
        """
        return (record for record, _ in self.predict_rows(read_rows(records)))

    def predict_rows(self, rows: Iterable[Row]) -> Iterator[tuple[Record, Array]]:
        """`predict` for rows that are already read, with every score: (mentions, classes)."""
        for chunk in in_chunks(map(_with_mentions, rows), self._chunk):
            types, scores = self._decoder.decode(
                self._run("logits", chunk), self.manifest.specificity
            )
            done = 0
            for record in chunk:
                typed = record.copy()
                typed["mentions"] = [mention.copy() for mention in record.get("mentions", ())]
                for row, mention in enumerate(typed["mentions"], done):
                    mention["text"] = record["text"][mention["start"] : mention["end"]]
                    mention["types"] = types[row]
                    mention["scores"] = shown_scores(types[row], scores[row], self.taxonomy)
                yield typed, scores[done : (done := done + len(typed["mentions"]))]
        report_cuts(self._reader)

    def vectors(self, records: Source) -> Array:
        """What the head sees of each mention, in order: (mentions, width)."""
        return self._run("vectors", [_with_mentions(row) for row in read_rows(records)])

    def _run(self, output: str, records: list[Record]) -> Array:
        if passages := self._reader.passages(records):
            return run_in_batches(
                lambda batch: self._session.run([output], batch)[0], passages, self._reader.pad_id
            )
        return np.zeros((0, self.taxonomy.class_count), dtype=np.float32)


def _with_mentions(row: Row) -> Record:
    if "mentions" not in row.record and row.record["text"].strip():
        raise SortalError(
            f"{row.where}: no mentions are marked, and this model cannot find them.\n"
            'Give records such as {"text": "Ada wrote.", "mentions": [{"start": 0, "end": 3}]}.'
        )
    return row.record
