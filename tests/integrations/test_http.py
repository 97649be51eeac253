"""`serve`, over real sockets."""

import asyncio
import json
import re
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from servers import launched, running
from support import marked, toy_records

import sortal
from sortal.formats import read_rows
from sortal.integrations.http.api import make_app
from sortal.integrations.http.batching import Batcher
from sortal.integrations.http.listening import is_local
from sortal.integrations.http.run import serve

ACTOR = marked("[Reagan] starred in the film .")
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def typer(model):
    return sortal.load(model)


@pytest.fixture(scope="module")
def client(typer):
    with running(make_app(typer)) as client:
        yield client


def predict(client, *records, **options):
    return client.post("/predict", json={"records": records, **options})


def test_it_answers_as_the_library_does(client, typer):
    records = [
        marked("😀 [Paris] won the election .") | {"id": [1], "mine": {"a": None}},
        {"text": "Nothing.", "mentions": []},
        {"text": "Voters elected Austin to office ."},
        ACTOR,
    ]
    assert predict(client, *records).json() == {"records": list(typer.predict(records))}
    assert predict(client).json() == {"records": []}


def test_top_scores_are_the_models_own(client, typer):
    [(_, scores)] = typer.predict_rows(read_rows([ACTOR]))
    [mention] = predict(client, ACTOR, top_scores=100).json()["records"][0]["mentions"]
    expected = dict(zip(typer.taxonomy.types, scores[0, 1:], strict=True))
    assert mention["scores"] == pytest.approx(expected, abs=1e-4)


def test_32_clients_each_get_their_own_answers(client, typer):
    records = [record | {"id": number} for number, record in enumerate(toy_records() * 2)]
    pairs = [records[at : at + 2] for at in range(0, len(records), 2)]
    with ThreadPoolExecutor(32) as pool:
        answers = [it.json()["records"] for it in pool.map(lambda it: predict(client, *it), pairs)]

    def essence(typed):
        return [(it["id"], it["mentions"][0]["types"]) for it in typed]

    assert essence(it for pair in answers for it in pair) == essence(typer.predict(records))


def nested(levels):
    return '{"records": [{"text": "", "x": ' + "[" * (levels - 3) + "]" * (levels - 3) + "}]}"


OVERLAPS = {"text": "a" * 1000, "mentions": [{"start": 0, "end": 1000}] * 201}
BAD = {
    "cut off": ('{"records": [', 400, "not JSON"),
    "not UTF-8": (b'{"records": [{"text": "\xff"}]}', 400, "UTF-8"),
    "half a pair": ('{"records": [{"text": "\\ud800 and"}]}', 400, "not JSON"),
    "deep": (nested(33), 400, "32 levels"),
    "very deep": (nested(100_000), 400, "32 levels"),
    "bare record": (ACTOR, 422, 'Send {"records"'),
    "unknown option": ({"records": [], "top": 1}, 422, "`top`"),
    "bad option": ({"records": [], "top_scores": -1}, 422, "top_scores"),
    "bad confidence": ({"records": [], "min_confidence": 2}, 422, "min_confidence"),
    "a file's name": ({"records": ["README.md"]}, 422, "record 1: this is not a record"),
    "bad span": ({"records": [ACTOR, ACTOR | {"text": "a"}]}, 422, "record 2: the mention 0..6"),
    "records": ({"records": [ACTOR] * 1001}, 413, "1,000 records"),
    "text": ({"records": [ACTOR | {"text": "a" * 200_001}]}, 413, "200,000 characters"),
    "mentions": ({"records": [marked("[a]" * 5001)]}, 413, "5,000 mentions"),
    "overlaps": ({"records": [OVERLAPS]}, 413, "200,000 characters in its mentions"),
    "bytes": (" " * 1_000_001, 413, "1,000,000 bytes"),
    "bytes in chunks": ([b" " * 600_000] * 2, 413, "1,000,000 bytes"),
}


@pytest.mark.parametrize("case", BAD)
def test_bad_input_gets_a_clear_refusal(client, case):
    body, status, words = BAD[case]
    content = json.dumps(body) if isinstance(body, dict) else body
    response = client.post("/predict", content=content, headers=JSON)
    assert response.status_code == status
    assert words in response.json()["detail"]


def test_nesting_up_to_the_limit_passes_through(client):
    [record] = client.post("/predict", content=nested(32), headers=JSON).json()["records"]
    assert record["x"] == json.loads(nested(32))["records"][0]["x"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "http://other.invalid"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Host": "other.invalid"}, 403),
        ({"Host": "127.0.0.1.other.invalid"}, 403),
        ({"Content-Type": "text/plain"}, 415),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9", "Content-Type": "application/json; charset=utf-8"}, 200),
    ],
)
def test_only_its_own_page_and_programs_get_in(client, headers, status):
    response = client.post("/predict", content='{"records": []}', headers=JSON | headers)
    assert response.status_code == status


def test_a_server_for_the_network_answers_to_any_name(typer):
    assert [is_local(it) for it in ("localhost", "::1", "0.0.0.0")] == [True, True, False]
    with running(make_app(typer, local=False)) as client:
        assert client.get("/health", headers={"Host": "typer.invalid"}).json()["status"] == "ok"


def test_a_full_server_says_503_and_answers_all_that_it_took(model, monkeypatch):
    typer, batches = sortal.load(model, threads=1), []
    busy, released, predict_rows = threading.Semaphore(0), threading.Event(), typer.predict_rows

    def held(rows, **options):
        batches.append(rows := list(rows))
        busy.release()
        released.wait(60)
        return predict_rows(rows, **options)

    typer.predict_rows = held
    with running(make_app(typer, max_waiting=3)) as client, ThreadPoolExecutor(5) as pool:
        taken = []
        for _ in range(2):  # one for each worker
            taken.append(pool.submit(predict, client, ACTOR))
            busy.acquire(timeout=60)
        taken += [pool.submit(predict, client, ACTOR, min_confidence=it) for it in (0, 1, 0)]
        while client.get("/health").json()["waiting"] < 3 and not taken[0].done():
            time.sleep(0.01)
        refused = predict(client, ACTOR)
        released.set()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        answers = [it.result().json()["records"][0]["mentions"][0]["types"] for it in taken]
        assert [len(it) for it in answers] == [2, 2, 2, 0, 2]
        assert sorted(map(len, batches)) == [1, 1, 1, 2]
        assert predict(client, ACTOR).status_code == 200


def test_a_batch_is_of_one_kind_and_bounded_and_a_fault_stays_with_its_request():
    batches = []

    def invert(numbers):
        batches.append(numbers)
        return [1 / it for it in numbers]

    async def ask_all():
        batcher = Batcher(invert, 10, workers=2)
        questions = [(1, 9, "a"), (2, 9, "b"), (4, 10**6, "a"), (0, 9, "a"), (5, 9, "b")]
        asked = (batcher.ask(it, characters=size, kind=kind) for it, size, kind in questions)
        return await asyncio.gather(*asked, return_exceptions=True)

    answers = asyncio.run(ask_all())
    assert isinstance(answers.pop(3), ZeroDivisionError)
    assert answers == [1, 0.5, 0.25, 0.2]
    assert sorted(batches) == [[0], [1], [1, 0], [2, 5], [4]]


def test_a_model_that_cannot_find_mentions_says_how_to_supply_them(model):
    typer = sortal.load(model)
    typer.finds_mentions = False
    with running(make_app(typer)) as client:
        assert client.get("/health").json()["finds_mentions"] is False
        refused = predict(client, ACTOR, {"text": "Reagan smiled."})
    assert refused.status_code == 422
    assert refused.json()["detail"].startswith("record 2: no mentions are marked")


def test_openapi_describes_the_endpoints(client):
    from fastapi.openapi.models import OpenAPI

    response = client.get("/openapi.json")
    document = OpenAPI.model_validate(response.json())
    assert set(document.paths) == {"/predict", "/health"}
    assert {"200", "413", "422", "503"} <= set(
        response.json()["paths"]["/predict"]["post"]["responses"]
    )
    named = set(re.findall(r'"#/components/schemas/(\w+)"', response.text))
    assert named == set(document.components.schemas) >= {"Question", "Record", "Mention"}


def test_the_command_listens_on_loopback_and_stops_quietly(model):
    with launched("serve", model) as (process, client):
        assert client.base_url.host == "127.0.0.1"
        [record] = predict(client, ACTOR).json()["records"]
        assert record["mentions"][0]["types"] == ["/person", "/person/actor"]
        process.terminate()
        assert (process.stdout.read().strip(), process.wait()) == ("", 130)


def test_a_port_in_use_is_explained(client, typer):
    with pytest.raises(sortal.SortalError, match=r"already in use.\nGive another --port"):
        serve(typer, port=client.base_url.port)


def test_a_missing_extra_is_answered_with_its_install_line(typer, monkeypatch):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    monkeypatch.delitem(sys.modules, "sortal.integrations.http.api")
    monkeypatch.delattr("sortal.integrations.http.api")
    with pytest.raises(sortal.SortalError, match=r'pip install "\.\[serve\]"'):
        serve(typer)
