"""The two ways to learn, and the choice between them: from candidate sets, or from a teacher."""

from typing import NamedTuple

from sortal.errors import SortalError
from sortal.inference.decoding import Specificity, TreeDecoder
from sortal.progress import log
from sortal.records import DISTANT_SOURCES, GOLD, OUTSIDE, Record
from sortal.settings import ObjectiveSettings, Settings
from sortal.training.checkpoints import Checkpoints
from sortal.training.corpus import Corpus
from sortal.training.data import Dataset, hold_out, mention_count, mentions_of
from sortal.training.lessons import (
    CandidateLesson,
    Lesson,
    SetLesson,
    TaughtLesson,
    attach_beliefs,
)
from sortal.training.machine import Machine
from sortal.training.teaching.sampling import sample_corpus
from sortal.training.teaching.teacher import teach

# A model that learns from a language model names a child only if that has most of the score.
TAUGHT_SPECIFICITY = Specificity(min_share=0.5)
# Gold mentions are repeated until they are this many for each other one, within a limit.
_GOLD_RATIO, _MOST_REPEATS = 0.25, 10


class Plan(NamedTuple):
    lesson: Lesson
    train: Corpus
    dev: list[Record]
    specificity: Specificity  # unless gold dev data fits a better one
    reason: str


def make_plan(
    dataset: Dataset, settings: Settings, knows_types: bool, machine: Machine, store: Checkpoints
) -> Plan:
    """knows_types: whether the head means something before it is trained."""
    taught, reason = _choose(dataset, settings)
    log.info(reason)
    taxonomy, head = dataset.taxonomy, settings.head
    if taught:
        train, dev = _taught(dataset, settings, machine, store)
        return Plan(TaughtLesson(head), _more_gold(train), dev, TAUGHT_SPECIFICITY, reason)
    train, dev = (dataset.train, dataset.dev) if dataset.dev else hold_out(dataset.train)
    if dataset.sources[GOLD]:
        train = _more_gold(train)
    if head.kind == "sigmoid":
        return Plan(SetLesson(taxonomy, head), train, dev, Specificity(), reason)
    unseen = [name for name in taxonomy.types if knows_types and name not in dataset.seen]
    lesson = CandidateLesson(taxonomy, settings.objective, unseen)
    return Plan(lesson, train, dev, Specificity(likeliest=head.likeliest), reason)


def _taught(
    dataset: Dataset, settings: Settings, machine: Machine, store: Checkpoints
) -> tuple[Corpus, list[Record]]:
    chosen = sample_corpus(dataset.train, settings.teacher.mentions, settings.training.seed)
    if all(mention.get("source") == OUTSIDE for mention in mentions_of(chosen)):
        raise SortalError("every mention is outside the types, so the teacher has no example.")
    if (used := mention_count(chosen)) < dataset.train.mentions:
        log.info(
            f"Using {used:,} of {dataset.train.mentions:,} mentions, with as many different names "
            "as fit. Set teacher.mentions for more."
        )
    beliefs = teach(chosen, dataset.taxonomy, settings.teacher, machine, store)
    attach_beliefs(mentions_of(chosen), beliefs.numpy())
    if dataset.dev:
        return Corpus(chosen), dataset.dev
    # Held-out mentions are scored against the teacher's answers.
    answers, _ = TreeDecoder(dataset.taxonomy).decode(beliefs.log().numpy(), TAUGHT_SPECIFICITY)
    for mention, types in zip(mentions_of(chosen), answers, strict=True):
        mention["types"] = types
    return hold_out(Corpus(chosen))


def _more_gold(corpus: Corpus) -> Corpus:
    """The corpus, with its gold mentions several times where they are few beside the others."""
    gold = Corpus()
    for record in corpus:
        if own := [it for it in record["mentions"] if it.get("source") == GOLD]:
            partial = record.get("partial", False) or len(own) < len(record["mentions"])
            gold.extend([record | {"mentions": own, "partial": partial}])
    wanted = _GOLD_RATIO * (corpus.mentions - gold.mentions)
    repeats = min(int(wanted / gold.mentions), _MOST_REPEATS) if gold.mentions else 0
    if repeats < 2:
        return corpus
    log.info(f"Each of the {gold.mentions:,} gold mentions counts {repeats} times.")
    return Corpus(record for part in [corpus, *[gold] * (repeats - 1)] for record in part)


def _choose(dataset: Dataset, settings: Settings) -> tuple[bool, str]:
    if settings.head.kind == "sigmoid":
        return False, "Learning that every listed type holds, as the sigmoid head does."
    directly = f"Learning from the candidate sets, with the {settings.objective.name} objective"
    taught = "A cloze teacher reads each mention's context first, and the model learns its answers"
    if settings.teacher.use != "auto":
        always = settings.teacher.use == "always"
        return always, f"{taught if always else directly}, as set."
    if settings.objective != ObjectiveSettings():
        return False, f"{directly}, as set."
    share = sum(dataset.sources[it] for it in DISTANT_SOURCES) / dataset.train.mentions
    why = f"{share:.0%} of the labels come from a knowledge base's links, names or nouns"
    if share > 0.5:
        return True, f"{taught}: {why}, which ignore context and miss names."
    return False, f"{directly}: {why}, so a right type is taken to be among the candidates."
