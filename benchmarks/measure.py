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
    peak_mb: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.peak_mb:,.0f} MB"


def sortal(*arguments):
    started = time.perf_counter()
    command = [sys.executable, "-m", "sortal", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Run(output, time.perf_counter() - started, usage.ru_maxrss / 1024)


def scores(model, data):
    figures = json.loads(sortal("evaluate", model, data, "--json").output)
    low, high = figures["intervals"]["strict_accuracy"]
    return (
        f"{figures['mentions']:,} mentions: strict {figures['strict_accuracy']:.1%} "
        f"({low:.1%} to {high:.1%}), macro F1 {figures['macro_f1']:.1%}, "
        f"micro F1 {figures['micro_f1']:.1%}"
    )
