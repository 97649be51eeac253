"""Results as plain text, for a person."""

from collections.abc import Sequence
from typing import Any

from sortal.errors import listing
from sortal.escapes import on_one_line


def _table(rows: Sequence[Sequence[str]], text_columns: Sequence[int] = (0,)) -> str:
    rows = [[on_one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[at]) if at in text_columns else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        ).rstrip()
        for row in rows
    )


def _percent(share: float) -> str:
    return f"{100 * share:.1f}"


def _breakdown(title: str, rows: dict[str, Any]) -> str:
    body = [
        [name, *(_percent(row[it]) for it in ("precision", "recall", "f1")), f"{row['gold']:,}"]
        for name, row in rows.items()
    ]
    return _table([[title, "Precision", "Recall", "F1", "Gold"], *body])


def finding(figures: dict[str, Any]) -> str:
    rows = {"Spans": figures["spans"], "Spans and types": figures["spans_and_types"]}
    false = f"{figures['finds_in_them']:,} in {figures['records_without_mentions']:,}"
    return f"{_breakdown('Found', rows)}\n\nFinds in records that have no mention: {false}."


def cleaning(found: dict[str, Any]) -> str:
    rows = [
        [
            f"{it['doubt']:.2f}",
            *((it[key] or ["none"])[-1] for key in ("types", "predicted")),
            f"{it['where']}: {it['before']}[{it['text']}]{it['after']}",
        ]
        for it in found["doubtful"]
    ]
    ranked = _table([["Doubt", "Label", "Model", "Mention"], *rows], text_columns=(1, 2, 3))
    counts = [[key.capitalize(), f"{it:,}"] for key, it in found.items() if key != "doubtful"]
    return f"{ranked}\n\n{_table(counts)}" if rows else _table(counts)


def scores(figures: dict[str, Any]) -> str:
    def headline(name: str) -> list[str]:
        return [_percent(figures[name]), " to ".join(map(_percent, figures["intervals"][name]))]

    def loose(kind: str) -> list[str]:
        sides = [_percent(figures[f"{kind}_{side}"]) for side in ("precision", "recall")]
        return [f"{kind.capitalize()} F1", *headline(f"{kind}_f1"), *sides]

    overall = [
        [f"{figures['mentions']:,} mentions", "Score", "95% interval", "Precision", "Recall"],
        ["Strict accuracy", *headline("strict_accuracy"), "", ""],
        loose("macro"),
        loose("micro"),
    ]
    if figures["mrr"] is not None:
        overall.append(["MRR", f"{figures['mrr']:.3f}", "", "", ""])
    if figures["calibration"]:
        overall.append(["Calibration error", f"{figures['calibration']['error']:.3f}", "", "", ""])
    parts = [_breakdown("Type", figures["per_type"]), _breakdown("Depth", figures["per_depth"])]
    if figures["per_granularity"]:
        parts.append(_breakdown("Granularity", figures["per_granularity"]))
    if (other := figures["other"])["gold"]:
        accuracy = f"Other: accuracy {_percent(other['accuracy'])} on {other['gold']:,} mentions"
        parts.append(f"{_breakdown('Mentions', {'Typed': figures['typed']})}\n{accuracy}")
    return "\n\n".join([*parts, _table(overall)])


def tuning(found: dict[str, Any]) -> str:
    spread = f" ± {_percent(found['deviation'])}" if found["deviation"] is not None else ""
    score = [f"Dev score, {len(found['scores'])} seed(s)", _percent(found["mean"]) + spread]
    return _table([*([key, str(value)] for key, value in found["best"].items()), score])


def facts(found: dict[str, Any]) -> str:
    overall = [
        ["Records", f"{found['records']:,}"],
        ["Mentions", f"{found['mentions']:,}"],
        ["  unlabelled", f"{found['unlabelled_mentions']:,}"],
        ["  of no type", f"{found['mentions_of_no_type']:,}"],
        ["Types", f"{found['types']:,}"],
        ["Max depth", f"{found['max_depth']}"],
        ["Clean mentions", f"{found['clean_share']:.2%}"],
        ["Terminal types a mention", f"{found['mean_terminal_types']:.2f}"],
        ["Mentions at a leaf", f"{found['leaf_share']:.2%}"],
        ["Problems", f"{found['problem_count']:,}"],
    ]
    per_type = [[name, f"{count:,}"] for name, count in found["per_type"].items()]
    problems = [on_one_line(f"{it['where']}: {it['problem']}") for it in found["problems"]]
    if unlisted := found["problem_count"] - len(problems):
        problems.append(f"... and {unlisted:,} more problems.")
    parts = [_table([["Type", "Mentions"], *per_type]), "\n".join(problems), _table(overall)]
    return "\n\n".join(filter(None, parts))


def summary(made: dict[str, Any]) -> str:
    def counted(counts: dict[str, int]) -> list[str]:
        return [f"{name} ({count:,})" for name, count in counts.items()]

    per_type = [
        [name, f"{row['mentions']:,}", ", ".join(row["names"])]
        for name, row in made["per_type"].items()
    ]
    fallen = {
        f"{name} to {it['to']}": it["entities"] for name, it in made["types_fallen_back"].items()
    }
    lists = {
        "Types with no examples": made["types_without_examples"],
        "Unmapped types, with their entities": counted(made["unmapped_types"]),
        "Unlisted types, moved to an ancestor": counted(fallen),
        "Unlisted types, left out": counted(made["types_left_out"]),
    }
    counts = {
        "Entities": made["entities"],
        "Entities with none of your types": made["entities_without_types"],
        "Names refused, such as IN or 300": made["names_refused"],
        "Capitalised names let match in any case": made["names_in_any_case"],
        "Entities typed by a definition": made["definitions"],
        "Links to unknown entities": made["unknown_links"],
        "Given types replaced": made["types_replaced"],
        "Mentions thinned by pruning": made["thinned_by_pruning"],
        "Mentions dropped by pruning": made["dropped_by_pruning"],
        "Mentions over the cap": made["over_the_cap"],
        "Records read": made["records_read"],
        "Records written": made["records"],
        "Mentions written": made["mentions"],
        **{f"  {source}": count for source, count in made["by_source"].items()},
    }
    overall = [[title, f"{count:,}"] for title, count in counts.items() if count]
    parts = [
        _table([["Type", "Mentions", "Most frequent names"], *per_type], text_columns=(0, 2)),
        "\n".join(on_one_line(f"{title}: {listing(it)}") for title, it in lists.items() if it),
        _table([*overall, ["Clean share, outside mentions aside", f"{made['clean_share']:.1%}"]]),
    ]
    return "\n\n".join(filter(None, parts))
