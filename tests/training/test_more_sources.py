"""Models from type names, from another model, and from gold mentions beside distant ones."""

import shutil

import pytest
from support import FRAMES, NAMES, QUICK, ROOT, marked, run, save, toy_records

import sortal
from sortal import SortalError

ACTOR, POLITICIAN = "/person/actor", "/person/politician"


def last_types(typer, records):
    typed = typer.predict(records)
    return [(it["types"] or [None])[-1] for record in typed for it in record["mentions"]]


def test_type_names_alone_make_a_model(tmp_path):
    """With the real language model, since a name means nothing to a random one."""
    types = save(tmp_path / "types.txt", "/disease\n/drug\n/person/actor\n/person/politician\n")
    typer = sortal.train(None, tmp_path / "model", types=types)
    texts = [
        "Doctors fight [malaria] in the tropics.",
        "She was prescribed [Prozac] last year.",
        "The film would be better with [Tom Hanks] in the lead.",
        "We flew to [Chicago] on Monday.",
    ]
    assert last_types(typer, map(marked, texts)) == ["/disease", "/drug", ACTOR, None]
    with pytest.raises(SortalError, match="no mentions are marked, and this model cannot find"):
        list(typer.predict([{"text": "Reagan won."}]))


def test_neither_data_nor_types_is_refused(tmp_path):
    refused = run("train", "-o", tmp_path / "model")
    assert refused.returncode == 2
    assert "give training data, or --types alone" in refused.stderr


def test_a_gold_mention_outweighs_several_distant_ones(bert, tmp_path):
    wrong, right = marked("[Paris] won .", ACTOR), marked("[Paris] won .", POLITICIAN)
    distant = [wrong] * 3 + toy_records()
    plain = sortal.train([*distant, right], tmp_path, encoder=bert, settings=QUICK)
    trusting = sortal.train(distant, tmp_path, gold=[right], encoder=bert, settings=QUICK)
    assert last_types(plain, [right]) + last_types(trusting, [right]) == [ACTOR, POLITICIAN]


def test_going_on_adds_a_type_and_keeps_the_rest_with_no_download(bert, model, tmp_path):
    start = shutil.copytree(model, tmp_path / "start")
    manifest = start / "sortal.json"
    manifest.write_text(manifest.read_text().replace(str(bert), "/gone"))
    new = [marked(f"A spoon of [{name}] for tea .", "/food") for name in NAMES]
    records = toy_records() + new
    typer = sortal.train(records, tmp_path / "new", start=start, settings={"training.epochs": 12})
    assert sortal.evaluate(typer, records)["strict_accuracy"] == 1
    with pytest.raises(SortalError, match="would take over"):
        sortal.train(new, tmp_path / "bad", start=start)


def test_going_on_starts_where_the_model_stood(model, tmp_path):
    still = {"training.steps": 1, "training.learning_rate": 0, "training.head_learning_rate": 0}
    new = [marked(FRAMES[ACTOR][0].format("Paris"), ACTOR)]
    typer = sortal.train(new, tmp_path, start=model, settings=still)
    assert list(typer.predict(toy_records())) == list(sortal.load(model).predict(toy_records()))


def test_a_student_learns_its_teachers_use_of_context_from_bare_text(model, tmp_path):
    records = toy_records()
    texts = save(tmp_path / "text.txt", "\n\n".join(record["text"] for record in records))
    settings = {"encoder.static_size": 32, "training.epochs": 60, "training.batch_tokens": 200}
    student = sortal.distill(model, texts, tmp_path / "fast", settings=settings)
    assert student.manifest.settings.encoder.kind == "static"
    assert sortal.evaluate(student, records)["strict_accuracy"] == 1
    assert sortal.evaluate(student, records, find=True)["spans_and_types"]["f1"] == 1
    with pytest.raises(SortalError, match="is the teacher"):
        sortal.distill(model, texts, model)


@pytest.mark.parametrize("version", ["1", "2", "2-static", "3"])
def test_a_stored_model_opens_whole(version, tmp_path):
    stored = ROOT / f"tests/fixtures/model-{version}"
    assert sortal.load(stored).manifest.format_version == int(version[0])
    assert sortal.evaluate(stored, toy_records())["strict_accuracy"] == 1
    still = {"training.steps": 1, "training.learning_rate": 0, "training.head_learning_rate": 0}
    typer = sortal.train(toy_records(), tmp_path, start=stored, settings=still)
    assert sortal.evaluate(typer, toy_records())["strict_accuracy"] == 1


def test_the_card_describes_the_model_and_spares_a_users_readme(model, bert, tmp_path):
    card = (model / "README.md").read_text()
    assert card.startswith("---\nlibrary_name: sortal\n")
    assert f"\n{ACTOR}\n" in card
    output = shutil.copytree(model, tmp_path / "model")
    save(output / "README.md", "mine")
    sortal.train(toy_records(), output, encoder=bert, settings={"training.steps": 1})
    assert (output / "README.md").read_text() == "mine"
