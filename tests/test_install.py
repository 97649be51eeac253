"""The base package, installed as users install it and run outside the checkout."""

import json
import subprocess
import sys
import venv

import pytest
from support import ROOT, marked, save, toy_records


def call(*arguments, **options):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, **options)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=True)
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_base_install_predicts_without_pytorch(programs, model, tmp_path, source):
    if source == "wheel":
        call(sys.executable, "-m", "build", "--wheel", "-n", "-o", tmp_path, ROOT, check=True)
        [package] = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git clone")
    call(programs / "pip", "uninstall", "-y", "sortal", check=True)
    call(
        programs / "pip",
        "install",
        "--no-compile",
        "-c",
        ROOT / "constraints.txt",
        package,
        check=True,
    )
    assert call(programs / "python", "-c", "import torch").returncode == 1

    line = json.dumps(marked("[Reagan] starred in the film ."))
    typed = call(programs / "sortal", "predict", model, input=line, cwd=tmp_path)
    assert json.loads(typed.stdout)["mentions"][0]["types"] == ["/person", "/person/actor"]

    data = save(tmp_path / "data.jsonl", toy_records())
    refused = call(programs / "sortal", "train", data, "-o", "model", cwd=tmp_path)
    assert refused.returncode == 2
    assert 'pip install ".[train]"' in refused.stderr
