"""The annotators' page in Chromium, worked by scripts from the keyboard alone."""

import pytest
from annotation.scripts import HOLMES, make_store
from browser import browser, errors, find, requested, texts, wait  # noqa: F401
from selenium.webdriver import Keys
from servers import running
from support import marked

import sortal
from sortal.annotation import export, status
from sortal.annotation.annotators import enrol
from sortal.annotation.api import make_app

ENTER, TAB, DOWN = Keys.ENTER, Keys.TAB, Keys.DOWN
NONE_FITS, ERROR = TAB * 2 + " " + ENTER, TAB * 3 + " " + ENTER


@pytest.fixture
def page(browser):  # noqa: F811
    return browser


def press(page, *keys):
    page.switch_to.active_element.send_keys(*keys)


def await_task(page, answers):
    """The marked text, once this many of the annotator's answers are saved."""
    wait(page, lambda: texts(page, "#progress")[0].startswith(f"Your answers: {answers} "))
    return texts(page, "#task:not([hidden]) mark")


def enter(page, client, name):
    page.get(str(client.base_url))
    find(page, "#new-name:focus").send_keys(name, ENTER)


def judge(page, ticked):
    await_task(page, 0)
    shown = texts(page, "#judge label")
    press(page, *(" " * (it in ticked) + DOWN for it in shown), ENTER)
    assert await_task(page, 1) == []
    return shown


def test_five_scripts_propose_and_five_judge_to_a_result_worked_out_by_hand(page, tmp_path):
    holmes = marked("😀 <b>Mr</b> [Holmes] [said] [so].") | {"id": 7}
    store = make_store(tmp_path, [holmes])
    detective = f"pers{ENTER}{ENTER}det{ENTER}{ENTER}"
    person = f"pers{ENTER}{ENTER}{ENTER}"
    proposals = [
        {"Holmes": detective, "said": ERROR, "so": NONE_FITS},
        {"Holmes": detective, "said": ERROR, "so": NONE_FITS},
        {"Holmes": detective, "said": ERROR, "so": NONE_FITS},
        {"Holmes": f"pers{ENTER}{TAB}HERO{ENTER}{ENTER}", "said": person, "so": ERROR},
        {"Holmes": person, "said": NONE_FITS, "so": ERROR},
    ]
    judgements = [
        "person detective sleuth officer hero",
        "person detective sleuth officer",
        "person detective sleuth",
        "person detective",
        "person detective",
    ]
    with running(make_app(store)) as client:
        for number, keys in enumerate(proposals):
            enter(page, client, f"proposing script {number}")
            for done in range(3):
                [mention] = await_task(page, done)
                press(page, keys[mention])
            assert await_task(page, 3) == []  # nothing to judge: these are its own proposals

        enter(page, client, "script that ticks all")
        shown = judge(page, store.taxonomy.types)
        assert "missed a check" in texts(page, "#notice")[0]
        assert texts(page, "#sentence") == [holmes["text"]]
        # Proposed: person, detective, hero. From WordNet: sleuth, officer. The rest are negatives.
        assert " ".join(shown) == "city detective fruit hero location officer person sleuth"

        for number, ticked in enumerate(judgements):
            enter(page, client, f"judging script {number}")
            judge(page, ticked.split())
        assert texts(page, "#idle") == ["Every mention is finished. Thank you."]
        assert errors(page) == []
        assert {it.startswith(str(client.base_url)) for it in requested(page)} == {True}

    summary = export(store.path, tmp_path / "gold.jsonl")
    [record] = sortal.read(tmp_path / "gold.jsonl")
    assert (record["id"], record["text"], record["partial"]) == (7, holmes["text"], True)
    assert record["mentions"] == [
        {"start": 12, "end": 18, "types": ["detective", "person", "sleuth"], "source": "gold"}
    ]
    assert [summary[it] for it in ("kept", "marked_as_errors", "left_with_no_type")] == [1, 1, 1]
    assert summary["annotators"]["script that ticks all"] == {"counted": 0, "late": 0, "failed": 1}
    # The two checks aside, six decisions got 5, 3, 2, 1, 0 and 0 yeses, so of ten pairs of judges
    # 10, 4, 4, 6, 10 and 10 agree. By chance (11/30)² + (19/30)² = 482/900 would.
    assert summary["pairwise_agreement"] == pytest.approx(44 / 60)
    assert summary["fleiss_kappa"] == pytest.approx((660 - 482) / (900 - 482))


def test_one_script_accepts_and_corrects_a_models_suggestions(page, model, tmp_path):
    records = [marked("[Reagan] starred in the film ."), marked("[Paris] won the election .")]
    store = make_store(tmp_path, records, model=model, types=None)
    suggested = {"Reagan": "/person/actor", "Paris": "/person/politician"}
    token = enrol(store, "script")
    with running(make_app(store, invited={token})) as client:
        page.get(str(client.base_url))
        assert "your own link" in wait(page, lambda: texts(page, "#problem")[0])
        page.get(f"{client.base_url}#{token}")
        [accepted] = await_task(page, 0)
        assert texts(page, ".chips button") == [suggested[accepted]]
        press(page, ENTER)
        [corrected] = await_task(page, 1)
        press(page, ENTER)
        await_task(page, 2)
        press(page, TAB)
        find(page, "#back:focus").send_keys(ENTER)
        press(page, Keys.BACKSPACE, "city", ENTER, ENTER)
        find(page, "#task[hidden]")

    assert export(store.path, tmp_path / "gold.jsonl")["suggestions_accepted"] == 1
    gold = list(sortal.read(tmp_path / "gold.jsonl"))
    assert {it["text"].split()[0]: it["mentions"][0]["types"] for it in gold} == {
        accepted: ["/person", suggested[accepted]],
        corrected: ["/location", "/location/city"],
    }


def test_completion_among_10331_types_and_an_answer_that_outlives_the_server(page, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    near = ["videoconference", "press_conference", "conference_call", "conference", markup]
    store = make_store(tmp_path, [HOLMES], types=near + [f"t{n}" for n in range(10_326)], solo=True)
    with running(make_app(store)) as client:
        enter(page, client, "script")
        await_task(page, 0)
        press(page, ENTER, ENTER)
        assert "Add a type" in wait(page, lambda: texts(page, "#problem")[0])
        press(page, "t")
        assert len(texts(page, "[role=option]")) == 50
        press(page, Keys.ESCAPE, "conference")
        assert texts(page, "#specific [role=option]") == near[3::-1]
        press(page, DOWN, DOWN, ENTER, "<img", ENTER, "nothing", ENTER, Keys.CONTROL, ENTER)
        assert "“nothing”" in wait(page, lambda: texts(page, "#problem")[0])
    press(page, Keys.ESCAPE, ENTER)
    wait(page, lambda: "does not answer" in texts(page, "#problem")[0])
    assert texts(page, ".chips button") == ["press_conference", markup]
    assert texts(page, "img") == []
    assert status(store.path)["kept"] == 0


def test_another_sites_page_cannot_post(page, tmp_path):
    """The other site is a second server of this test's, which even knows a token."""
    from fastapi import FastAPI

    store = make_store(tmp_path, solo=True)
    post = """
        const [address, token, done] = arguments;
        const body = JSON.stringify({ mention: 1, round: 1, types: ["fruit"], name: "other" });
        const headers = { "Content-Type": "application/json", Authorization: `Bearer ${token}` };
        const send = (path, mode) => fetch(address + path, { method: "POST", body, headers, mode });
        const tries = [send("api/answers", "cors"), send("api/join", "no-cors")];
        Promise.allSettled(tries).then((all) => done(all.map((it) => it.status)));
    """
    with running(make_app(store)) as client, running(FastAPI()) as other:
        page.get(str(other.base_url))
        outcomes = page.execute_async_script(post, str(client.base_url), enrol(store, "script"))
    assert outcomes == ["rejected", "fulfilled"]  # the second arrived, and was turned away
    assert status(store.path)["annotators"] == {}
    with store.transaction() as database:
        assert [it["name"] for it in database.execute("SELECT * FROM annotators")] == ["script"]
