"""The commands and code that the tutorial and the README show, run as they stand."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
from servers import launched
from support import ROOT


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(page):
    """Less the installing, which has tests of its own, and `make`."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [it.split("  #")[0].strip() for it in lines if not it.startswith(("pip ", "make "))]


SET_UP, *STEPS, SERVE, CURL = commands("docs/tutorial.md")


def shell(command, folder):
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    options = {"cwd": folder, "env": os.environ | {"PATH": path, "no_proxy": "localhost"}}
    done = subprocess.run(command, shell=True, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT / "examples", clone / "examples")
    return shell(f"{SET_UP} && pwd", clone).strip()


@pytest.fixture(scope="module")
def shown(folder):
    """What each step prints, by its command's name."""
    return {re.search(r"sortal (\w+)", it)[1]: shell(it, folder) for it in STEPS}


def test_the_steps_make_a_typer_that_reads_context(folder, shown):
    [mention] = json.loads(shown["predict"])["mentions"]
    assert (mention["text"], mention["types"][-1]) == ("Reagan", "/person/politician")
    assert "Strict accuracy 100.0" in " ".join(shown["evaluate"].split())
    assert {"report.html", "cleaned.jsonl", "fast"} <= set(os.listdir(folder))


def test_the_readme_shows_only_steps_of_the_tutorial():
    assert set() < set(commands("README.md")) <= set(STEPS)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_python_code_prints_a_person(folder, shown, page):
    [code] = blocks(page, "python")
    assert shell(f"python -c {shlex.quote(code)}", folder).startswith("['/person'")


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_the_server_answers(folder, shown, monkeypatch):
    monkeypatch.chdir(folder)
    with launched(*SERVE.split()[1:]) as (_, client):
        answer = shell(CURL.replace("8000", str(client.base_url.port)), folder)
    assert json.loads(answer)["records"][0]["mentions"][0]["types"][-1] == "/person/politician"


def test_links_in_the_docs_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                known = [re.sub(r"[^\w -]", "", it).replace(" ", "-") for it in headings]
                assert anchor in known, (page, path, anchor)
