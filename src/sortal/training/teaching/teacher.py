"""The teacher: a frozen masked language model that reads each mention in its sentence."""

import torch
from torch import Tensor

from sortal.errors import located
from sortal.inference.passages import run_in_batches
from sortal.modeling.encoders.cloze import ClozeEncoder
from sortal.modeling.tensors import on_arrays
from sortal.progress import progress_bar
from sortal.records import Record, in_chunks
from sortal.settings import EncoderSettings, TeacherSettings
from sortal.taxonomy import Phrase, Taxonomy
from sortal.training.checkpoints import Checkpoints
from sortal.training.data import mention_count, mentions_of
from sortal.training.machine import Machine
from sortal.training.teaching.beliefs import teacher_beliefs
from sortal.training.teaching.rivals import rival_nouns
from sortal.training.teaching.sampling import name_key

_CHUNK_CHARACTERS = 200_000
_BATCH_TOKENS = 2048


def teach(
    records: list[Record],
    taxonomy: Taxonomy,
    settings: TeacherSettings,
    machine: Machine,
    store: Checkpoints,
) -> Tensor:
    """The teacher's probabilities (mentions, classes) for the records' mentions."""
    with located("the teacher"):
        encoder = ClozeEncoder(
            EncoderSettings(
                kind="cloze", name=settings.name, window=settings.window, template=settings.template
            )
        )
    rivals = [Phrase(noun) for noun in rival_nouns(taxonomy, settings.rivals)]
    weights, biases = encoder.phrase_vectors(taxonomy.phrases() + rivals)
    vectors = _read(encoder, records, machine, store)
    entities = [name_key(record, mention) for record in records for mention in record["mentions"]]
    mentions = list(mentions_of(records))
    return teacher_beliefs(vectors, vectors @ weights.T + biases, mentions, entities, taxonomy)


def _read(
    encoder: ClozeEncoder, records: list[Record], machine: Machine, store: Checkpoints
) -> Tensor:
    """Each mention's vector. Chunks are kept as they finish, so that a resumed run skips them."""
    run = on_arrays(encoder.to(machine.device, torch.bfloat16 if machine.bf16 else torch.float32))
    reader, parts = encoder.reader, []
    with progress_bar("Teacher", "mentions", mention_count(records)) as bar:
        for number, chunk in enumerate(in_chunks(records, _CHUNK_CHARACTERS)):
            if saved := store.load(f"teacher{number}"):
                vectors = saved[0]["vectors"]
            else:
                rows = run_in_batches(run, reader.passages(chunk), reader.pad_id, _BATCH_TOKENS)
                vectors = torch.from_numpy(rows)
                store.save(f"teacher{number}", {"vectors": vectors})
            parts.append(vectors)
            bar.update(len(vectors))
    return torch.cat(parts)
