"""`predict` and `label` as steps of Ray Data. A dataset's rows are records: see `formats.arrow`."""

import math
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from sortal import formats
from sortal.errors import SortalError, needs_extra
from sortal.files import PathLike, check_inputs, files_under, plain_suffix, replacing
from sortal.inference.passages import Array
from sortal.inference.typer import load
from sortal.labeling import run
from sortal.labeling.capitals import CapitalsReader, no_word_counts
from sortal.labeling.labels import Label, Labelled
from sortal.labeling.matching import count_words
from sortal.labeling.shares import whole_documents
from sortal.labeling.steps import Steps
from sortal.records import Record, in_chunks

with needs_extra("ray", "running on Ray"):
    import pyarrow as pa
    import ray
    from ray.data import ActorPoolStrategy, Dataset, Datasink

    from sortal.formats import arrow

_TABLE_CHARACTERS = 1_000_000
_RESULT = "result"
_INPUTS = "sortal_inputs"


def read(
    paths: PathLike | Iterable[PathLike], *, format: str | None = None, block_records: int = 2000
) -> Dataset:
    """Files or folders of Parquet, or of any format that `sortal.read` takes, in their order."""
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    files = [os.path.abspath(file) for path in given for file in files_under(path)]
    check_inputs(files, os.devnull)
    if parquet := [it for it in files if plain_suffix(it) == ".parquet"]:
        # Writers leave empty marker files, such as _SUCCESS.
        if other := next(filter(os.path.getsize, sorted({*files} - {*parquet})), None):
            raise SortalError(f"{other} is not Parquet, as the others are. Read it apart.")
        dataset = _in_order(ray.data.read_parquet(parquet))
    else:
        dataset = _one_a_block(files).map_batches(
            _read_file, fn_args=[format], batch_size=None, batch_format="pyarrow"
        )
    dataset.context.set_config(_INPUTS, files)
    # Unless strict, Ray fuses this with the steps around it, and one worker gets a whole file.
    return _in_order(dataset.repartition(target_num_rows_per_block=block_records, strict=True))


def predict(
    dataset: Dataset,
    model: PathLike,
    *,
    min_confidence: float = 0,
    device: str = "cpu",
    workers: int | None = None,
    **ray_options: Any,
) -> Dataset:
    """The dataset with its mentions typed. Each worker loads the model once.

    workers: at most this many. ray_options: those of `Dataset.map_batches`, such as num_cpus.
    """
    load(model)  # so that a wrong name is answered here and now
    model = os.path.abspath(model) if os.path.exists(model) else model
    options = _pool(workers) | {"num_gpus": int(device == "cuda")} | ray_options
    settings = [model, math.ceil(options["num_cpus"]) or 1, device, min_confidence]
    return _in_order(dataset.map_batches(_Predictor, fn_constructor_args=settings, **options))


def label(
    dataset: Dataset, output: PathLike, *, workers: int | None = None, **options: Any
) -> dict[str, Any]:
    """`sortal.label`, with its options and its summary, on a dataset.

    Workers match, parse and prune whole documents. This process applies the cap and the quota
    of outside mentions, in the corpus's order, and writes the file. Which words are common goes
    by the whole corpus, where `sortal.label` goes by the part that it has read.
    """
    check_inputs(dataset.context.get_config(_INPUTS, ()), output)
    corpus = _Corpus(dataset, workers)
    return run.label(corpus, output, spread=corpus.label, **options)


def records(dataset: Dataset) -> Iterator[Record]:
    """The dataset's records in this process, as they become ready."""
    tables = _in_order(dataset).iter_batches(batch_size=None, batch_format="pyarrow")
    return chain.from_iterable(map(_records, tables))


def write(dataset: Dataset, folder: PathLike) -> None:
    """Have the workers write numbered JSON Lines files to a new folder, all or nothing."""
    if os.path.isfile(folder) or any(Path(folder).glob("*")):
        raise SortalError(f"{folder} exists and is not an empty folder. Give a new one.")
    with replacing(folder) as scratch:
        scratch.mkdir()
        _in_order(dataset).write_datasink(_Parts(scratch))
        for left_by_a_killed_worker in scratch.glob(".*"):
            left_by_a_killed_worker.unlink()


def _in_order(dataset: Dataset) -> Dataset:
    """By default Ray hands on blocks as they finish, and hides the class of a step's error."""
    dataset.context.execution_options.preserve_order = True
    dataset.context.raise_original_map_exception = True
    return dataset


def _one_a_block(items: list[Any]) -> Dataset:
    return _in_order(ray.data.from_items(items, override_num_blocks=max(len(items), 1)))


def _pool(workers: int | None) -> dict[str, Any]:
    if workers is not None and workers < 1:
        raise SortalError(f"workers cannot be {workers}. Give a count, or None to let Ray choose.")
    # A pool that starts at its full size could take every CPU, and leave none for reading.
    compute = ActorPoolStrategy(min_size=1, max_size=workers)
    return {"compute": compute, "num_cpus": 1, "batch_size": None, "batch_format": "pyarrow"}


def _records(table: pa.Table) -> Iterator[Record]:
    return (row.record for row in arrow.table_rows(table))


def _read_file(paths: pa.Table, format: str | None) -> Iterator[pa.Table]:
    stream = formats.read(paths["item"].to_pylist(), format=format)
    yield from map(arrow.json_table, in_chunks(stream, _TABLE_CHARACTERS))


class _Predictor:
    def __init__(self, model: PathLike, threads: int, device: str, min_confidence: float) -> None:
        self.typer = load(model, threads=threads, device=device)
        self.min_confidence = min_confidence

    def __call__(self, table: pa.Table) -> pa.Table:
        typed = self.typer.predict_rows(arrow.table_rows(table), min_confidence=self.min_confidence)
        return arrow.with_predictions(table, (record for record, _ in typed))


class _Parts(Datasink):  # type: ignore[misc]
    """A task that is run again writes the same file again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, blocks: Iterable[Any], ctx: Any) -> None:
        if not self.folder.is_dir():
            raise SortalError(f"a worker does not see {self.folder.parent}. Give a shared folder.")
        stream = chain.from_iterable(_records(_as_table(block)) for block in blocks)
        formats.write(stream, self.folder / f"part-{ctx.task_idx:09}.jsonl")


def _as_table(block: Any) -> pa.Table:
    return ray.data.block.BlockAccessor.for_block(block).to_arrow()


class _Corpus:
    """A dataset that is held in Ray's object store from its first use, to be read several times."""

    def __init__(self, dataset: Dataset, workers: int | None) -> None:
        self.dataset, self.pool = dataset, _pool(workers)

    def _held(self) -> Dataset:
        self.dataset = _in_order(self.dataset).materialize()
        return self.dataset

    def __iter__(self) -> Iterator[Record]:
        return records(self._held())

    def label(self, steps: Steps, counts: Counter[str]) -> Iterator[Labelled]:
        """Counts come back with the results, so a task that is run again is counted once."""
        held, word_counts = self._held(), no_word_counts()
        counted = held.map_batches(_count_words, batch_size=None, batch_format="pyarrow")
        for part in counted.iter_batches(batch_size=None):
            np.add.at(word_counts.reshape(-1), part["place"], part["count"])
        bundles = held.iter_internal_ref_bundles()
        blocks = [ref for it in bundles for ref in it.block_refs]
        shared = ray.put((steps, word_counts, blocks))
        numbers = _one_a_block(list(range(len(blocks))))
        results = numbers.map_batches(_Labeller, fn_constructor_args=[shared], **self.pool)
        kind = tuple[list[tuple[dict[str, Any], list[Label]]], dict[str, int]]
        for row in _in_order(results).iter_rows():
            labelled, more = msgspec.json.decode(row[_RESULT], type=kind)
            counts.update(more)
            yield from cast(list[Labelled], labelled)


def _count_words(table: pa.Table) -> dict[str, Array]:
    counts = count_words(_records(table)).reshape(-1)
    places = np.flatnonzero(counts)
    return {"place": places, "count": counts[places]}


class _Labeller:
    """Takes a block's number, since a document may run on into the blocks after it."""

    def __init__(self, shared: Any) -> None:
        self.steps, word_counts, self.blocks = ray.get(shared)
        self.capitals = CapitalsReader(word_counts)

    def _tables(self, numbers: Iterable[int]) -> Iterator[pa.Table]:
        return (_as_table(ray.get(self.blocks[number])) for number in numbers)

    def __call__(self, numbers: pa.Table) -> Iterator[pa.Table]:
        for number in numbers["item"].to_pylist():
            earlier = (it[-1:] for it in self._tables(reversed(range(number))) if len(it))
            later = self._tables(range(number + 1, len(self.blocks)))
            share = whole_documents(
                previous=next(chain.from_iterable(map(_records, earlier)), None),
                block=_records(*self._tables([number])),
                following=chain.from_iterable(map(_records, later)),
            )
            counts: Counter[str] = Counter()
            labelled = list(self.steps.run(share, counts, self.capitals))
            result = msgspec.json.encode((labelled, counts))
            yield pa.table({_RESULT: pa.array([result], pa.large_binary())})
