"""The two ways to learn, and the choice between them: from candidate sets, or from a teacher."""

from typing import NamedTuple

from sortal.errors import SortalError
from sortal.inference.decoding import Specificity, TreeDecoder
from sortal.progress import log
from sortal.records import OUTSIDE, Record
from sortal.settings import ObjectiveSettings, Settings
from sortal.training.checkpoints import Checkpoints
from sortal.training.data import Dataset, hold_out, mention_count, mentions_of
from sortal.training.lessons import CandidateLesson, Lesson, SetLesson, TaughtLesson
from sortal.training.machine import Machine
from sortal.training.teaching.sampling import sample
from sortal.training.teaching.teacher import teach

_DISTANT_SOURCES = ("link", "name", "head", OUTSIDE)
# A taught model names a child only if that has most of its parent's score.
_TAUGHT_SPECIFICITY = Specificity(min_share=0.5)


class Plan(NamedTuple):
    lesson: Lesson
    dev: list[Record]
    specificity: Specificity  # unless gold dev data fits a better one
    reason: str


def make_plan(
    dataset: Dataset, settings: Settings, knows_names: bool, machine: Machine, store: Checkpoints
) -> Plan:
    taught, reason = _choose(dataset.train, settings)
    log.info(reason)
    if not taught:
        records, dev = (dataset.train, dataset.dev) if dataset.dev else hold_out(dataset.train)
        if settings.head.kind == "sigmoid":
            return Plan(
                SetLesson(records, dataset.taxonomy, settings.head), dev, Specificity(), reason
            )
        lesson = CandidateLesson(records, dataset.taxonomy, settings.objective, knows_names)
        return Plan(lesson, dev, Specificity(likeliest=settings.head.likeliest), reason)

    chosen = sample(dataset.train, settings.teacher.mentions, settings.training.seed)
    if all(mention.get("source") == OUTSIDE for mention in mentions_of(chosen)):
        raise SortalError("every mention is outside the types, so the teacher has no example.")
    if (used := mention_count(chosen)) < (given := mention_count(dataset.train)):
        log.info(
            f"Using {used:,} of {given:,} mentions, with as many different names as fit. "
            "Set teacher.mentions for more."
        )
    records, held = (chosen, []) if dataset.dev else hold_out(chosen)
    beliefs = teach(records + held, dataset.taxonomy, settings.teacher, machine, store)
    split = mention_count(records)
    if held:  # these are scored against the teacher's answers
        decoder = TreeDecoder(dataset.taxonomy)
        answers, _ = decoder.decode(beliefs[split:].log().numpy(), _TAUGHT_SPECIFICITY)
        for mention, types in zip(mentions_of(held), answers, strict=True):
            mention["types"] = types
    return Plan(
        TaughtLesson(records, beliefs[:split]), dataset.dev or held, _TAUGHT_SPECIFICITY, reason
    )


def _choose(records: list[Record], settings: Settings) -> tuple[bool, str]:
    if settings.head.kind == "sigmoid":
        return False, "Learning that every listed type holds, as the sigmoid head does."
    directly = f"Learning from the candidate sets, with the {settings.objective.name} objective"
    taught = "A cloze teacher reads each mention's context first, and the model learns its answers"
    if settings.teacher.use != "auto":
        always = settings.teacher.use == "always"
        return always, f"{taught if always else directly}, as set."
    if settings.objective != ObjectiveSettings():
        return False, f"{directly}, as set."
    distant = sum(mention.get("source") in _DISTANT_SOURCES for mention in mentions_of(records))
    share = distant / mention_count(records)
    why = f"{share:.0%} of the labels come from a knowledge base's links, names or nouns"
    if share > 0.5:
        return True, f"{taught}: {why}, which ignore context and miss names."
    return False, f"{directly}: {why}, so a right type is taken to be among the candidates."
