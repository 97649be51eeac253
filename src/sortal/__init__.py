"""Sortal: fine-grained entity typing, learned from a knowledge base or a list of names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sortal.errors import SortalError

if TYPE_CHECKING:
    from sortal.display import show
    from sortal.evaluation.inspection import inspect
    from sortal.evaluation.report import report
    from sortal.evaluation.scoring import evaluate
    from sortal.formats import read, write
    from sortal.inference.typer import Typer, load
    from sortal.integrations.http.run import serve
    from sortal.labeling.cleaning import clean
    from sortal.labeling.run import label
    from sortal.records import Mention, Record
    from sortal.training.distillation import distill
    from sortal.training.run import train
    from sortal.training.tuning import tune

# ONNX Runtime reports to its makers unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Mention",
    "Record",
    "SortalError",
    "Typer",
    "clean",
    "distill",
    "evaluate",
    "inspect",
    "label",
    "load",
    "read",
    "report",
    "serve",
    "show",
    "train",
    "tune",
    "write",
]

# Imported on first use, so that `sortal --help` waits for none of them.
_HOMES = {
    "Mention": "records",
    "Record": "records",
    "Typer": "inference.typer",
    "clean": "labeling.cleaning",
    "distill": "training.distillation",
    "evaluate": "evaluation.scoring",
    "inspect": "evaluation.inspection",
    "label": "labeling.run",
    "load": "inference.typer",
    "read": "formats",
    "report": "evaluation.report",
    "serve": "integrations.http.run",
    "show": "display",
    "train": "training.run",
    "tune": "training.tuning",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sortal' has no attribute {name!r}")
    return getattr(import_module(f"sortal.{_HOMES[name]}"), name)
