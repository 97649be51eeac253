"""`distill`: a small, fast student learns a model's scores on any text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sortal.errors import SortalError, needs_extra
from sortal.files import PathLike
from sortal.formats import Source, read_rows
from sortal.inference.folder import check_destination
from sortal.inference.typer import Typer, load
from sortal.progress import log, progress_bar
from sortal.records import Record, Row
from sortal.training.corpus import Corpus
from sortal.training.data import Dataset, hold_out, mentions_of, read_dev
from sortal.training.presets import load_settings


def distill(
    teacher: Typer | PathLike,
    data: Source,
    output: PathLike,
    *,
    dev: Source | None = None,
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    format: str | None = None,
) -> Typer:
    """Train a static student on the teacher's scores, write it to `output`, and return it loaded.

    data: text or records. Their own types are not used, and the teacher finds mentions where
    none are marked. settings: single values over the `fast` preset's.
    """
    teacher = teacher if isinstance(teacher, Typer) else load(teacher)
    before = teacher.manifest.settings
    inherited: dict[str, Any] = {
        "encoder.name": before.encoder.name,
        "head.kind": before.head.kind,
        "head.granularities": before.head.granularities,
        "training.dev_metric": before.training.dev_metric,
    }
    inherited |= {} if seed is None else {"training.seed": seed}
    chosen = load_settings("fast", dict(settings or {}) | inherited)
    if chosen.encoder.kind != "static":
        raise SortalError("a student has the static encoder.")
    check_destination(destination := Path(output).resolve())
    if destination == teacher.folder.resolve():
        raise SortalError(f"{output} is the teacher, and would be lost. Give another output.")
    gold = read_dev(dev)
    with needs_extra("train", "distilling"):
        from sortal.modeling.encoders.static import StaticEncoder
        from sortal.modeling.network import Network
        from sortal.training import assembly
        from sortal.training.lessons import TaughtLesson
        from sortal.training.machine import Machine
        from sortal.training.pipeline import Job, build_model
        from sortal.training.plans import Plan

    corpus = Corpus(_answered(teacher, read_rows(data, format=format)))
    if not corpus.mentions:
        raise SortalError("the data has no mention for the teacher to read.")

    def prepare(machine: Machine, _: object) -> tuple[Network, Plan]:
        log.info(reason := "Learning a teacher model's scores.")
        source = assembly.saved_encoder(teacher.folder, before.encoder)
        with machine.autocast():  # the teacher reads its whole vocabulary
            table = source.to(machine.device).token_vectors().cpu()
        encoder = StaticEncoder(chosen.encoder, source.subwords, table)
        train, held = (corpus, gold) if gold else hold_out(corpus)
        plan = Plan(TaughtLesson(chosen.head), train, held, teacher.manifest.specificity, reason)
        return Network(encoder, teacher.taxonomy, chosen.head), plan

    dataset = Dataset(corpus, gold, teacher.taxonomy, set(teacher.taxonomy.types), Counter())
    build_model(Job(dataset, chosen, prepare, assembly.weights_digest(teacher.folder)), destination)
    return load(destination)


def _answered(teacher: Typer, rows: Iterable[Row]) -> Iterator[Record]:
    from sortal.training.lessons import attach_beliefs

    with progress_bar("Teacher", "mentions") as bar:
        for chunk in teacher.chunks(rows):
            records: list[Record] = [
                {
                    "text": it["text"],
                    "mentions": [{"start": m["start"], "end": m["end"]} for m in it["mentions"]],
                    "partial": it.get("partial", False) and chunk.sureness is None,
                }
                for it in chunk.records
            ]
            own, scores = teacher.decoder.probabilities(chunk.rows)
            attach_beliefs(mentions_of(records), own)
            answers = teacher.decoder.answers(own, scores, teacher.manifest.specificity)
            for mention, types in zip(mentions_of(records), answers, strict=True):
                mention["types"] = types
            bar.update(len(own))
            yield from (it for it in records if it["mentions"] or not it["partial"])
