"""The front page, in Chromium."""

import json
import re
import shutil

import pytest
from browser import browser, errors, find, requested, texts, wait  # noqa: F401
from selenium.webdriver import ActionChains, Keys
from servers import running
from support import marked

import sortal
from sortal.integrations.http.api import make_app

MARKUP = "<img src=x onerror=alert(1)>"
FINDING = pytest.mark.parametrize("page", [True], indirect=True)


@pytest.fixture(scope="module")
def typer(model, tmp_path_factory):
    """The toy model, with markup in every type's name."""
    folder = shutil.copytree(model, tmp_path_factory.mktemp("page") / "model")
    manifest = json.loads((folder / "sortal.json").read_text())
    manifest["types"] = [re.sub(r"(\w+)", rf"\1{MARKUP}", it) for it in manifest["types"]]
    (folder / "sortal.json").write_text(json.dumps(manifest))
    return sortal.load(folder)


@pytest.fixture(scope="module")
def address(typer):
    with running(make_app(typer)) as client:
        yield str(client.base_url)


@pytest.fixture
def page(request, browser, typer, address, monkeypatch):  # noqa: F811
    """Only for a test marked FINDING does the model find mentions."""
    monkeypatch.setattr(typer, "finds_mentions", finding := getattr(request, "param", False))
    browser.get(address)
    wait(browser, lambda: texts(browser, "#about") == ["A model of 5 types"])
    wait(browser, lambda: finding or texts(browser, "#chosen") == ["Reagan"])
    return browser


def paste(page, text):
    box = find(page, "#text")
    box.send_keys(Keys.CONTROL, "a")
    page.execute_cdp_cmd("Input.insertText", {"text": text})
    return box


def test_a_selected_span_shows_its_scores_down_the_tree(page, typer, address):
    record = marked("😀 [Lincoln] starred in the film .")
    box = paste(page, record["text"])
    box.send_keys(Keys.HOME, Keys.RIGHT, Keys.SHIFT, *[Keys.RIGHT] * len(" Lincoln "))
    wait(page, lambda: texts(page, "#chosen") == ["Lincoln"])

    [mention] = next(typer.predict([record]))["mentions"]
    assert texts(page, "#answer") == mention["types"][-1:]
    shown = [float(it.rstrip("%")) / 100 for it in texts(page, ".given .score")]
    assert shown == pytest.approx([mention["scores"][it] for it in mention["types"]], abs=1e-3)
    assert texts(page, "img") == errors(page) == []
    assert {it.startswith(address) for it in requested(page)} == {True}


def test_markup_stays_text_and_the_marked_text_can_be_selected(page):
    text = "Paris <script>alert(1)</script>"
    paste(page, text).send_keys(Keys.END, Keys.SHIFT, *[Keys.LEFT] * 25)
    wait(page, lambda: texts(page, "#chosen") == [text[6:]])
    assert texts(page, "#marked") == [text]
    assert texts(page, "main script") == []

    view = find(page, "#marked")
    left, top = -view.size["width"] // 2, -view.size["height"] // 2
    ActionChains(page).move_to_element_with_offset(
        view, left + 30, top + 33
    ).double_click().perform()
    assert wait(page, lambda: texts(page, "#chosen") == ["Paris"])


@FINDING
def test_the_model_finds_the_names_in_pasted_text(page):
    paste(page, "Voters elected Austin to office .")
    wait(page, lambda: texts(page, "#marked mark") == ["Austin"])
    assert (
        find(page, "#marked mark").get_attribute("data-type")
        == f"person{MARKUP}/politician{MARKUP}"
    )
    assert texts(page, "#tree > li > .given .name") == [f"person{MARKUP}"]
    assert texts(page, "#tree ul .given .name") == [f"politician{MARKUP}"]


@FINDING
def test_a_refusal_is_shown(page):
    paste(page, "a" + " " * 200_000)
    assert "200,000 characters" in wait(page, lambda: texts(page, "#problem")[0])
