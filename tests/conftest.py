"""Real transformers, small enough to train in seconds, and models trained on them."""

import random
from string import ascii_lowercase

import pytest
from hypothesis import settings
from support import THOROUGH, save, toy_records

import sortal

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("quick")


def _save_encoder(folder, family):
    import torch
    import transformers

    tokenizer_class, config_class = {
        "bert": (transformers.BertTokenizer, transformers.BertConfig),
        "roberta": (transformers.RobertaTokenizer, transformers.RobertaConfig),
    }[family]
    texts = [record["text"] for record in toy_records()] + ["and any other person actor city"] * 9
    if family == "bert":  # WordPiece's trainer gives another vocabulary each time
        words = {*" ".join(texts).lower().split(), *ascii_lowercase}
        pieces = [*sorted(words), *(f"##{it}" for it in ascii_lowercase)]
        special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
        tokenizer = tokenizer_class({it: at for at, it in enumerate(special + pieces)})
    else:
        tokenizer = tokenizer_class().train_new_from_iterator(texts, 500, show_progress=False)
    tokenizer.save_pretrained(folder)
    config = config_class(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=256,
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def bert(tmp_path_factory):
    return _save_encoder(tmp_path_factory.mktemp("bert"), "bert")


@pytest.fixture(scope="session")
def roberta(tmp_path_factory):
    return _save_encoder(tmp_path_factory.mktemp("roberta"), "roberta")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SORTAL_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        yield folder


@pytest.fixture(scope="session")
def glove(tmp_path_factory):
    """Vectors for the toy records' words, and for "Pariss", which stands beside Paris."""
    shuffler = random.Random(0)
    words = sorted({word for record in toy_records() for word in record["text"].split()})
    rows = {word: " ".join(f"{shuffler.gauss(0, 1):.3f}" for _ in range(24)) for word in words}
    rows["Pariss"] = rows["Paris"]
    lines = "".join(f"{word} {row}\n" for word, row in rows.items())
    return save(tmp_path_factory.mktemp("vectors") / "glove.txt", lines)


@pytest.fixture(scope="session")
def model(bert, tmp_path_factory):
    """The folder of a model that has learned the toy records."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    sortal.train(toy_records(), folder, encoder=bert, settings=THOROUGH)
    return folder
