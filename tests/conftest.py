"""Real transformers, small enough to train in seconds, and models trained on them."""

import pytest
from hypothesis import settings
from support import QUICK, toy_records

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


@pytest.fixture(scope="session")
def model(bert, tmp_path_factory):
    """The folder of a model that has learned the toy records."""
    folder = tmp_path_factory.mktemp("trained") / "model"
    sortal.train(toy_records(), folder, encoder=bert, settings=QUICK)
    return folder
