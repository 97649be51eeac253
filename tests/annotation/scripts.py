"""A small vocabulary with its WordNet, and scripts that stand in for annotators."""

from support import marked, save

from sortal.annotation import create
from sortal.annotation.answers import Answer, save_answer
from sortal.annotation.store import Store
from sortal.annotation.tasks import next_task

TYPES = ["person", "officer", "detective", "sleuth", "hero", "location", "city", "fruit"]
HOLMES = marked("[Holmes] solved it.")


def save_wordnet(folder):
    """detective = sleuth, under lawman (which is no type), under officer, under person."""
    save(
        folder / "data.noun",
        "  1 The licence.\n"
        "01 18 n 01 person 0 000 | a gloss\n"
        "02 18 n 01 officer 0 001 @ 01 n 0000 | a gloss\n"
        "03 18 n 01 lawman 0 002 @ 02 n 0000 ~ 04 n 0000 | a gloss\n"
        "04 18 n 02 detective 0 sleuth 0 001 @ 03 n 0000 | a gloss\n",
    )
    senses = {"person": "01", "officer": "02", "lawman": "03", "detective": "04", "sleuth": "04"}
    save(folder / "index.noun", "".join(f"{k} n 1 1 @ 1 0 {v}\n" for k, v in senses.items()))
    return folder


def make_store(folder, records=(HOLMES,), **options):
    options = {"types": TYPES, "wordnet": save_wordnet(folder)} | options
    create(records, folder / "store.sqlite", **options)
    return Store(folder / "store.sqlite")


def do(store, name, types="", **options):
    """Answer the next task, and return the answer's standing."""
    task = next_task(store, name)["task"]
    return save_answer(
        store, name, Answer(task["mention"], task["round"], types.split(), **options)
    )


def join(client, name):
    """The headers of a new annotator."""
    token = client.post("/api/join", json={"name": name}).json()["token"]
    return {"Authorization": f"Bearer {token}"}
