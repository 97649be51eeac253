"""spaCy's span categorizer with its default network, on given spans."""

from itertools import cycle

import spacy
from common import main, shares_of, training_sentences
from spacy.tokens import Doc, Span
from spacy.training import Example


def document(nlp, sentence, labelled=False):
    doc = Doc(nlp.vocab, words=sentence["tokens"])
    doc.spans["sc"] = [
        Span(doc, it["start"], it["end"], it["label"] if labelled else "")
        for it in sentence["mentions"]
    ]
    return doc


def train(data, model, seconds):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    suggester = {"@misc": "spacy.preset_spans_suggester.v1", "spans_key": "sc"}
    nlp.add_pipe("spancat_singlelabel", config={"suggester": suggester, "allow_overlap": True})
    examples = [
        Example(document(nlp, it), document(nlp, it, True)) for it in training_sentences(data)[0]
    ]
    optimizer = nlp.initialize(lambda: examples)
    batches = cycle(spacy.util.minibatch(examples, 32))
    for share, batch in zip(shares_of(seconds), batches, strict=False):
        optimizer.learn_rate = 0.004 * (1 - share)
        nlp.update(batch, drop=0.1, sgd=optimizer)
    nlp.to_disk(model)


def load(model):
    nlp = spacy.load(model)

    def predict(sentences, find):
        docs = nlp.pipe((document(nlp, it) for it in sentences), batch_size=128)
        return [[(it.start, it.end, it.label_) for it in doc.spans["sc"]] for doc in docs]

    return predict


main(train, load)
