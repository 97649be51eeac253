import pytest
import torch
from support import FRAMES, QUICK, marked

import sortal
from sortal.evaluation.calibration import Calibration
from sortal.training.calibration import platt, temperature


def test_the_fits_undo_a_known_distortion():
    torch.manual_seed(0)
    logits = 2 * torch.randn(5000, 6)
    drawn = torch.eye(6, dtype=torch.bool)[torch.multinomial(logits.softmax(dim=1), 1)[:, 0]]
    assert temperature(3 * logits, drawn) == pytest.approx((1 / 3, 0), abs=0.02)
    truths = torch.rand(logits.shape) < logits.sigmoid()
    assert platt(2 * logits + 1, truths) == pytest.approx((0.5, -0.5), abs=0.04)


def test_the_error_by_hand():
    calibration = Calibration()
    for gold in ("/a/b", "/a/b", "/a/b", "/a/c"):  # 0.9 claimed, 0.75 right
        calibration.add([gold], ["/a", "/a/b"], {"/a": 1, "/a/b": 0.9, "/z": 0.1})
    calibration.add(["/a/b"], ["/a"], {"/a": 0.5})  # 0.5 claimed, all right
    assert calibration.scores()["error"] == pytest.approx((4 * 0.15 + 0.5) / 5)


def test_dev_data_tempers_a_model_that_is_too_sure(bert, tmp_path):
    kinds = ["/person/actor", "/person/politician"]
    records = [marked(FRAMES[it][0].format("Paris"), it) for it in kinds] * 20
    swapped = [marked(FRAMES[a][0].format("Paris"), b) for a, b in (kinds, kinds[::-1])]
    dev = records[:2] * 40 + swapped * 10
    errors = []
    for calibrate in (False, True):
        settings = QUICK | {"training.calibrate": calibrate, "training.dev_checks": 1}
        typer = sortal.train(records, tmp_path, dev=dev, encoder=bert, settings=settings)
        errors.append(sortal.evaluate(typer, dev)["calibration"]["error"])
    assert errors[0] > 0.15
    assert errors[1] < errors[0] * 0.6
