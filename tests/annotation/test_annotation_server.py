"""The annotation server and its commands, over real sockets. All answers come from scripts."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from annotation.scripts import HOLMES, TYPES, join, make_store
from servers import launched, running
from support import marked, run, save, spans
from typer.testing import CliRunner

import sortal
from sortal.annotation import export, serve, status
from sortal.annotation.annotators import enrol
from sortal.annotation.api import make_app
from sortal.annotation.store import Store
from sortal.cli.options import app

HERO = {"mention": 1, "round": 1, "types": ["hero"]}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return make_store(tmp_path_factory.mktemp("annotation"))


@pytest.fixture(scope="module")
def client(store):
    with running(make_app(store)) as client:
        yield client


def saved_answers(store):
    with store.transaction() as database:
        rows = database.execute("SELECT * FROM answers").fetchall()
    return {(it["mention"], it["annotator"]): json.loads(it["types"]) for it in rows}


def test_annotators_at_once_never_overwrite_each_other(tmp_path):
    store = make_store(tmp_path, [marked(f"[{n}]") for n in range(8)], proposers=2)

    def work(name):
        headers, given = join(client, name), {}
        while (task := client.post("/api/next", headers=headers).json()["task"]) and task[
            "round"
        ] == 1:
            answer = {"mention": task["mention"], "round": 1, "types": [name]}
            saved = client.post("/api/answers", json=answer, headers=headers)
            assert saved.json() == {"standing": "counted"}
            given[task["mention"], name] = [name]
        return given

    with running(make_app(store)) as client, ThreadPoolExecutor(2) as pool:
        first, second = pool.map(work, ["hero", "city"])
    assert len(first) == len(second) == 8
    assert saved_answers(store) == first | second


def test_of_many_answers_for_one_place_exactly_one_counts_and_all_are_kept(tmp_path):
    store = make_store(tmp_path, solo=True)

    def answer(name):
        saved = client.post(
            "/api/answers", json=HERO | {"types": [name]}, headers=join(client, name)
        )
        return saved.json()["standing"]

    with running(make_app(store)) as client, ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(answer, TYPES)) == ["counted"] + ["late"] * 7
    assert saved_answers(store) == {(1, name): [name] for name in TYPES}


def test_a_killed_server_loses_no_confirmed_answer_and_links_outlive_it(tmp_path):
    store = make_store(tmp_path, [marked(f"[{n}]") for n in range(40)], solo=True)
    with launched("annotate", "serve", store.path, "--annotator", "script") as (process, client):
        name, link = process.stdout.readline().split()
        address, token = link.split("#")
        assert (name, address, client.base_url.host) == ("script", client.base_url, "127.0.0.1")
        headers = {"Authorization": f"Bearer {token}"}

        def answer(mention):
            saved = client.post("/api/answers", json=HERO | {"mention": mention}, headers=headers)
            if mention == 10:
                process.kill()  # with other answers under way
            return mention, saved.json()["standing"]

        with ThreadPoolExecutor(4) as pool:
            sent = [pool.submit(answer, it) for it in range(1, 41)]
    confirmed = dict(it.result() for it in sent if not it.exception())
    assert confirmed[10] == "counted"
    assert saved_answers(store).keys() >= {(it, "script") for it in confirmed}
    assert export(store.path, tmp_path / "gold.jsonl")["kept"] == len(saved_answers(store))
    assert enrol(store, "Script") == token


def test_the_network_needs_a_link_for_each_annotator(tmp_path):
    store = make_store(tmp_path)
    with pytest.raises(sortal.SortalError, match="each annotator needs their own link"):
        serve(store.path, host="0.0.0.0", port=0)
    invited, former = enrol(store, "invited"), enrol(store, "former")
    with running(make_app(store, local=False, invited={invited})) as client:
        assert client.post("/api/join", json={"name": "invited"}).status_code == 403
        for token, code in {"": 401, "guess": 401, former: 401, invited: 200}.items():
            headers = {"Authorization": f"Bearer {token}".strip()}
            assert client.get("/api/setup", headers=headers).status_code == code
            assert client.post("/api/next", headers=headers).status_code == code
            assert client.post("/api/answers", json=HERO, headers=headers).status_code == code
    assert list(saved_answers(store)) == [(1, "invited")]


@pytest.mark.parametrize(
    ("changes", "headers", "code", "words"),
    [
        ({}, {"Origin": "http://other.invalid"}, 403, "other sites"),
        ({}, {"Host": "other.invalid"}, 403, "only to localhost"),
        ({}, {"Authorization": "Bearer guess"}, 401, "your own link"),
        ({"types": ["heroine"]}, {}, 422, "'heroine' is not in the list"),
        ({"types": ["hero"] * 101}, {}, 422, "100 types"),
        ({"mention": 2}, {}, 422, "mention 2 has no round 1"),
        ({"mention": 10**30}, {}, 422, "mention"),
        ({"round": 2}, {}, 422, "mention 1 has no round 2"),
    ],
)
def test_a_refused_answer_is_not_saved(store, client, changes, headers, code, words):
    headers = join(client, "script") | headers
    response = client.post("/api/answers", json=HERO | changes, headers=headers)
    assert response.status_code == code
    assert words in response.json()["detail"]
    assert saved_answers(store) == {}


def test_a_name_is_text_and_has_limits(client):
    name = "'); DROP TABLE answers; <b>"
    assert client.get("/api/setup", headers=join(client, name)).json()["name"] == name
    for bad in (" ", "a" * 61, "a\x1b[2J"):
        assert client.post("/api/join", json={"name": bad}).status_code == 422


def test_the_commands_from_data_to_gold(tmp_path):
    def annotate(*arguments):
        result = CliRunner().invoke(app, ["annotate", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return " ".join(result.output.split())

    data = save(tmp_path / "data.jsonl", [HOLMES | {"text": "Holmes, a hero."}] * 5)
    nouns, types, path = (
        save(tmp_path / "nouns", "hero\ncity\n"),
        tmp_path / "types",
        tmp_path / "s",
    )
    assert "Rare in the data 1 Types 1" in annotate(
        "vocabulary", data, "--nouns", nouns, "-o", types
    )
    assert "annotate 2" in annotate(
        "create", data, "--types", types, "--solo", "--sample", 2, "-o", path
    )
    with running(make_app(Store(path))) as client:
        client.post("/api/answers", json=HERO, headers=join(client, "script"))
    assert "In round one 1" in annotate("status", path)
    assert json.loads(annotate("status", path, "--json")) == status(path)

    done = run("annotate", "export", path)
    assert spans(record := json.loads(done.stdout)) == [("Holmes", ["hero"])]
    assert record["annotation"] == {"rounds": 1, "order": "random", "suggested": False}
    assert "script: 1 counted, 0 late, 0 failed" in done.stderr
