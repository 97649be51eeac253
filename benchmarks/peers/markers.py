"""SpanMarker on Sortal's default encoder. It needs transformers 4, so another environment."""

from itertools import cycle

import torch
from common import main, shares_of, training_sentences
from datasets import Dataset
from span_marker import SpanMarkerModel, Trainer

ENCODER = "intfloat/e5-small-v2"
# Shorter than its defaults, since it pads every sample to these.
SIZES = {"model_max_length": 96, "marker_max_length": 96, "entity_max_length": 6}
SENTENCES_A_SECOND = 8  # more than it trains on, so preparing these leaves none unread
BATCH = 4


def bf16():
    return torch.autocast("cpu", dtype=torch.bfloat16)


def samples(model, table):
    """SpanMarker's own preparation: tokens, marker positions, and as many samples as they take."""
    lengths = {
        "model_max_length": model.tokenizer.model_max_length,
        "marker_max_length": model.config.marker_max_length,
    }
    rows = Dataset.from_dict(table)
    return rows.map(Trainer.spread_sample, batched=True, fn_kwargs=lengths)


def train(data, folder, seconds):
    torch.manual_seed(0)
    sentences, labels = training_sentences(data)
    sentences = sentences[: int(seconds * SENTENCES_A_SECOND)]
    model = SpanMarkerModel.from_pretrained(ENCODER, labels=["O", *labels], **SIZES).train()
    number = model.config.label2id
    tags = [
        [(number[m["label"]], m["start"], m["end"]) for m in it["mentions"]] for it in sentences
    ]
    table = model.tokenizer({"tokens": [it["tokens"] for it in sentences], "ner_tags": tags})
    rows = samples(model, table).shuffle(0)
    groups = [{"params": it.parameters()} for it in (model.encoder, model.classifier)]
    optimizer = torch.optim.AdamW(groups, fused=True)
    for share, first in zip(shares_of(seconds), cycle(range(0, len(rows) - BATCH, BATCH))):
        for group, rate in zip(optimizer.param_groups, (1e-4, 2e-3), strict=True):
            group["lr"] = rate * min(share / 0.06, (1 - share) / 0.94)
        with bf16():
            loss = model(**model.data_collator(rows.select(range(first, first + BATCH)))).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    print(f"SpanMarker's last step was at sample {first:,} of {len(rows):,}")
    model.save_pretrained(folder)


def load(folder):
    model = SpanMarkerModel.from_pretrained(folder).eval()
    longest = model.config.entity_max_length

    def given(sentences):
        """Each given span's best label but "O". One that is too long is read by its start."""
        table = model.tokenizer(
            {"tokens": [it["tokens"] for it in sentences]}, return_num_words=True
        )
        words = list(table["num_words"])
        rows = samples(model, table | {"id": list(range(len(sentences)))})
        best = [[] for _ in sentences]
        for first in range(0, len(rows), BATCH):
            batch = rows.select(range(first, min(first + BATCH, len(rows))))
            output = model(**model.data_collator(batch))
            for at, logits, pairs in zip(
                batch["id"], output.logits, output.num_marker_pairs, strict=True
            ):
                best[at] += (logits[:pairs, 1:].argmax(dim=1) + 1).tolist()
        for sentence, count, labels in zip(sentences, words, best, strict=True):
            of = dict(zip(model.tokenizer.get_all_valid_spans(count, longest), labels, strict=True))
            spans = [(it["start"], it["end"]) for it in sentence["mentions"]]
            yield [
                (a, b, model.config.id2label[of.get((a, min(b, a + longest)), 0)]) for a, b in spans
            ]

    def predict(sentences, find):
        with torch.no_grad(), bf16():
            if not find:
                return list(given(sentences))
            found = model.predict([it["tokens"] for it in sentences], batch_size=BATCH)
        keys = "word_start_index", "word_end_index", "label"
        return [[tuple(map(it.get, keys)) for it in own] for own in found]

    return predict


main(train, load)
