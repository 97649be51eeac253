"""Line charts, as positions from 0 to 1 that the page's template draws."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

_MOST_POINTS = 200


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    step: float
    style: str  # a format specification

    def place(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def ticks(self) -> list[tuple[float, str]]:
        count = round((self.high - self.low) / self.step)
        return [(at / count, self.show(self.low + at * self.step)) for at in range(count + 1)]

    def show(self, value: float) -> str:
        return format(value, self.style)


class Chart(NamedTuple):
    """Each point is an x, a y and what hovering over it says."""

    x: Axis
    y: Axis
    points: list[tuple[float, float, str]]


def _axis(title: str, values: Sequence[float], style: str, finest: float) -> Axis:
    """Round limits that hold the values, in about five steps."""
    least = max((max(values) - min(values)) / 5, finest)
    power = 10 ** math.floor(math.log10(least))
    step = next(it * power for it in (1, 2, 5, 10) if it * power >= least)
    high = math.ceil(max(values) / step)
    low = min(math.floor(min(values) / step), max(high - 1, 0))
    return Axis(title, low * step, max(high, low + 1) * step, step, style)


def reliability(calibration: dict[str, Any]) -> Chart:
    points = [
        (
            it["confidence"],
            it["accuracy"],
            f"{it['mentions']:,} at {it['confidence']:.0%} confidence: {it['accuracy']:.0%} right",
        )
        for it in calibration["bins"]
        if it["mentions"]
    ]
    return Chart(Axis("Confidence", 0, 1, 0.2, ".0%"), Axis("Right", 0, 1, 0.2, ".0%"), points)


def training_curves(provenances: Sequence[dict[str, Any]]) -> list[list[Chart]]:
    """Each model's curves. They share their vertical axes, so that they compare at a glance."""
    charts: list[list[Chart]] = [[] for _ in provenances]
    for key, title, style in (("score", "Dev score", ".0%"), ("loss", "Training loss", ".2f")):
        curves = [_curve(it.get("dev_scores") or [], key) for it in provenances]
        values = [value for curve in curves for _, value in curve]
        for own, curve in zip(charts, curves, strict=True):
            if curve:
                x = _axis("Step", [0, *(step for step, _ in curve)], ",.0f", 1)
                y = _axis(title, values, style, 0.01)
                own.append(Chart(x, y, [(*it, f"Step {it[0]:,}: {y.show(it[1])}") for it in curve]))
    return charts


def _curve(checks: list[dict[str, Any]], key: str) -> list[tuple[float, float]]:
    known = [(it["step"], it[key]) for it in checks if it.get(key) is not None]
    return known[:: -(len(known) // _MOST_POINTS + 1)][::-1]
