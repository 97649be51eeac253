"""Running a command as a user would, for its time and peak memory."""

import json
import os
import subprocess
import sys
import time
from typing import NamedTuple


class Run(NamedTuple):
    output: str
    seconds: float
    core_seconds: float
    peak_mb: float

    def __str__(self):
        used = f"{self.core_seconds / 60:.1f} core-minutes"
        return f"{self.seconds:.1f} s, {used}, {self.peak_mb:,.0f} MB"


def measured(*command):
    started, command = time.perf_counter(), list(map(str, command))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    seconds = time.perf_counter() - started
    return Run(output, seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def sortal(*arguments):
    return measured(sys.executable, "-m", "sortal", *arguments)


def figures(model, data, *options):
    return json.loads(sortal("evaluate", model, data, "--json", *options).output)


def scores(model, data):
    found = figures(model, data)
    low, high = found["intervals"]["strict_accuracy"]
    error = f", calibration error {it['error']:.3f}" if (it := found["calibration"]) else ""
    return (
        f"{found['mentions']:,} mentions: strict {found['strict_accuracy']:.1%} "
        f"({low:.1%} to {high:.1%}), macro F1 {found['macro_f1']:.1%}, "
        f"micro F1 {found['micro_f1']:.1%}{error}"
    )


def finds(model, data):
    found = figures(model, data, "--find")
    return (
        f"span F1 {found['spans']['f1']:.1%}, with types {found['spans_and_types']['f1']:.1%}; "
        f"{found['finds_in_them']} finds in {found['records_without_mentions']} texts with no names"
    )
