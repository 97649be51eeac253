import json
import shutil

import pytest
from browser import browser, errors, find, requested, texts  # noqa: F401
from selenium.webdriver import ActionChains
from selenium.webdriver.support.select import Select
from support import NAMES, marked, run, save, toy_records

import sortal
from sortal.evaluation.report import report

SCRIPT = "</script><script>document.title='run'</script><img src=//example.invalid/a>"
TAG = "<b/onclick=a()>"
CHECKS = [{"step": 10, "score": 0.5, "loss": 2.0}, {"step": 20, "score": 0.75, "loss": 0.25}]
# The model gets the 54 toy records right, and so these six wrong.
WRONG = [
    *(marked(f"[{name}] won the election .", "/person/actor") for name in NAMES[:3]),
    *(marked(f"[{name}] won the election .", "/person") for name in NAMES[:2]),
    marked("[Paris] won the election .", TAG) | {"id": SCRIPT[:20]},
]


@pytest.fixture(scope="module")
def rival(model, tmp_path_factory):
    """The same network, told never to go below a top-level type, with two dev checks."""
    folder = shutil.copytree(model, tmp_path_factory.mktemp("rival") / "<i>rival")
    manifest = json.loads((folder / "sortal.json").read_text())
    manifest["specificity"]["min_share"] = 2
    save(folder / "sortal.json", [manifest | {"provenance": {"dev_scores": CHECKS}}])
    return folder


@pytest.fixture(scope="module")
def written(model, rival, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    unscored = [marked("[Paris] ."), {"text": "Paris."}]
    report(model, iter([*toy_records(), *WRONG, *unscored]), path, compare=rival)
    return path


@pytest.fixture
def page(browser, written):  # noqa: F811
    visit(browser, written)
    yield browser
    assert errors(browser) == []
    assert [it for it in requested(browser) if not it.startswith("file:")] == []


def visit(page, path):
    page.get(path.as_uri())
    find(page, "#types tbody tr")


def rows(page):
    script = """return [...document.querySelectorAll("#types tbody tr")]
        .map(row => [...row.children].map(it => it.textContent))"""
    return page.execute_script(script)


def hover(page, dot):
    page.execute_script("arguments[0].scrollIntoView({block: 'center'})", dot)
    ActionChains(page, duration=0).move_to_element(dot).perform()


def test_two_models_scores_stand_side_by_side(page):
    assert texts(page, "#scores h3") == ["model", "<i>rival"]
    # 54 of 60; and the rival has 12 + 2 persons and 6 of no type.
    assert texts(page, ".cards div:first-child strong") == ["90.0", "33.3"]
    assert find(page, "#agreement").text == (
        "Both are right on 18 mentions, only model on 36, only <i>rival on 2, and neither on 4."
    )
    first, second = (find(page, f"#scores .side:nth-child({it})").rect for it in (1, 2))
    assert first["y"] == second["y"]
    assert find(page, "#scores").text.count("not scored: 1.") == 2


def test_the_table_sorts_and_filters(page):
    assert rows(page)[0][:2] == ["/person", "41"]
    find(page, "#headings th:nth-child(6) button").click()
    assert [row[5] for row in rows(page)] == ["100.0", "100.0", "98.8", "88.9", "80.0", "0.0"]
    find(page, "#headings th:nth-child(6) button").click()
    assert rows(page)[0][0] == TAG
    find(page, "#filter").send_keys("ACT")
    own, rivals = ["12", "100.0", "80.0", "88.9"], ["0", "–", "0.0", "0.0"]
    assert rows(page) == [["/person/actor", "15", *own, *rivals, "-88.9"]]


def test_confusions_and_errors_are_in_order_and_in_context(page):
    assert [
        " ".join(it.split()) for it in texts(page, "#confusions .side:first-child summary")
    ] == [
        "/person/actor → /person/politician 3",
        "/person → /person/politician 2",
        f"{TAG} → /person/politician 1",
    ]
    assert "/location/city → /location" in texts(page, "#confusions .side + .side")[0]
    own = "#errors .side:first-child"
    assert sorted(texts(page, f"{own} .context")) == sorted(it["text"] for it in WRONG)
    assert sorted(texts(page, f"{own} mark")) == sorted([*NAMES[:4], *NAMES[:2]])
    sureness = [float(it[:-1]) for it in texts(page, "#errors .side + .side .confidence")]
    assert (len(sureness), sureness[1:]) == (40, sorted(sureness[1:], reverse=True))
    assert TAG in find(page, "#errors .side + .side li").text  # its others are only too general
    assert f"Record {SCRIPT[:20]}" in find(page, own).text


def test_calibration_and_training_are_drawn(page, model):
    typer = sortal.load(model)
    calibration = sortal.evaluate(typer, [*toy_records(), *WRONG])["calibration"]
    assert find(page, "#calibration .side b").text == f"{100 * calibration['error']:.1f}"
    binned = texts(page, "#calibration .side:first-child circle")
    assert sum(int(it.split()[0]) for it in binned) == 54  # six have no type
    drawn = ["Step 10: 50%", "Step 20: 75%", "Step 10: 2.00", "Step 20: 0.25"]
    assert texts(page, "#training .side + .side circle") == drawn
    first, second = (find(page, f"#training circle:nth-of-type({it})").rect for it in (1, 2))
    assert (first["x"] < second["x"], first["y"] > second["y"]) == (True, True)
    assert "no curves" in find(page, "#training .side").text


def test_the_map_shows_a_sentence_on_hover_and_a_type_on_click(page):
    assert len(texts(page, ".map circle")) == 120
    assert len(texts(page, ".side:first-child .map .error")) == 6
    hover(page, find(page, ".map circle:last-child"))
    assert find(page, "#tip .context").text == "Paris won the election ."
    assert f"Gold {TAG}" in find(page, "#tip").text
    assert len(texts(page, ".pointed")) == 2
    Select(find(page, "#colour-by")).select_by_value("specific")
    find(page, "#legend button").click()
    assert find(page, "#legend [aria-pressed=true]").text == "/person/actor"
    assert len(texts(page, ".map circle:not(.faded)")) == 2 * 15


def test_much_hostile_data_with_many_types_makes_a_small_inert_page(browser, model, tmp_path):  # noqa: F811
    types = [f"{TAG}{number}" for number in range(10_331)]
    records = [marked(f"{SCRIPT} [{NAMES[at % 6]}]") for at in range(1000)]
    records[0] = marked("word " * 20_000 + "[Paris]")
    for at, record in enumerate(records):
        record["mentions"][0]["types"] = types[at::1000]
    report(model, records, path := tmp_path / "report.html", points=20)
    assert path.stat().st_size < 1_000_000
    visit(browser, path)
    assert (len(rows(browser)), len(texts(browser, "#errors li"))) == (20, 50)
    find(browser, "#filter").send_keys("10330")
    assert [row[:2] for row in rows(browser)] == [[types[-1], "1"]]
    hover(browser, find(browser, ".map circle:last-child"))
    assert find(browser, "#tip .context").text.startswith(SCRIPT)
    assert texts(browser, "img, [onclick]") == []
    assert (browser.title, errors(browser)) == ("model: Sortal report", [])
    assert requested(browser) == [path.as_uri()]


def test_the_command_reports_on_one_mention_from_a_pipe(browser, model, tmp_path):  # noqa: F811
    result = run("report", model, "-", stdin=json.dumps(toy_records()[0]), cwd=tmp_path)
    assert result.returncode == 0
    visit(browser, tmp_path / "report.html")
    assert texts(browser, ".cards strong") == ["100.0"] * 3
    assert "There is no map" in find(browser, "#map").text
    assert errors(browser) == []


def test_a_refusal_writes_nothing_and_spares_the_input(model, tmp_path):
    path = save(tmp_path / "gold.jsonl", [marked("[Paris] .")])
    with pytest.raises(sortal.SortalError, match="also an input"):
        report(model, path, path)
    with pytest.raises(sortal.SortalError, match="nothing to score"):
        report(model, path, tmp_path / "report.html")
    assert list(tmp_path.iterdir()) == [path]
