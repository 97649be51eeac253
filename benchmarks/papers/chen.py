"""The experiments of Chen et al. 2019, and a tuned comparison of CLSC with its rivals."""

import json
import random
import re
from collections import Counter
from functools import partial

import numpy as np
from matplotlib.figure import Figure
from runs import score_table, spread, table

import sortal
from sortal.taxonomy import is_clean, terminal_types

CLEAN_SHARES = (0.05, 0.1, 0.15, 0.2, 0.25)
CLEAN_ONLY = {"objective.noisy": False}

# Every rival has the CLSC preset's network, and differs from it only so.
RIVALS = {
    "Clean only": {"objective.name": "clean-only", "objective.clsc_weight": 0},
    "Partial-label": {"objective.name": "partial-label", "objective.clsc_weight": 0},
    "Marginal": {"objective.name": "marginal", "objective.clsc_weight": 0},
    "CLSC": {"objective.name": "clsc"},
}
SEARCH = """
training.learning_rate = { low = 0.003, high = 0.02, log = true }
encoder.dropout = { low = 0.0, high = 0.3 }
"""
CLSC_SEARCH = "objective.clsc_weight = { low = 0.03, high = 2.0, log = true }\n"


def seeded(run, seeds):
    return [run.but({"training.seed": seed}, keep_vectors=not seed) for seed in range(seeds)]


def systems(base, options):
    return {"NFETC": base.but(preset="nfetc"), "NFETC-CLSC": base.but(preset=options.clsc)}


def table_1(base, options, runner):
    groups = {"Attentive": seeded(base.but(preset="attentive"), options.other_seeds)}
    for name, run in systems(base, options).items():
        for hierarchy, weight, seeds in (
            ("", 0.0, options.seeds),
            (" with hierarchy", options.ancestor_weight, options.other_seeds),
        ):
            variant = run.but({"objective.ancestor_weight": weight})
            groups[f"{name}{hierarchy}, clean"] = seeded(variant.but(CLEAN_ONLY), seeds)
            groups[f"{name}{hierarchy}, +noisy"] = seeded(variant, seeds)
    wanted = {name: runs for name, runs in groups.items() if re.search(options.rows, name)}
    return score_table(runner.results(wanted))


def table_3(base, options, runner):
    chains = base.but({"objective.ancestor_weight": 0.0}, preset=options.clsc)
    groups = {}
    for data, run in (("clean", chains.but(CLEAN_ONLY)), ("+noisy", chains)):
        groups[f"One step, {data}"] = seeded(
            run.but({"objective.chain_length": 1}), options.other_seeds
        )
        groups[f"Chains, {data}"] = seeded(run, options.seeds)
    return score_table(runner.results(groups))


def thinned(base, share, work):
    """All the noisy mentions, and this share of the clean ones."""
    draw = random.Random(0).random
    path = work / f"clean-{share:.2f}.jsonl"
    records = (
        record
        | {
            "mentions": [
                m for m in record["mentions"] if not is_clean(m["types"]) or draw() < share
            ]
        }
        for record in sortal.read(base.train)
    )
    sortal.write(records, path)
    return base.but(train=[str(path)])


def figure_5(base, options, runner):
    groups = {
        (name, share): seeded(run, options.other_seeds)
        for share in CLEAN_SHARES
        for name, run in systems(thinned(base, share, options.work), options).items()
    }
    results, figure, rows = (
        runner.results(groups),
        Figure(figsize=(5, 3.2), layout="constrained"),
        [],
    )
    axes = figure.subplots()
    for name in systems(base, options):
        scores = [[it["test"]["strict_accuracy"] for it in results[name, s]] for s in CLEAN_SHARES]
        axes.plot(np.multiply(CLEAN_SHARES, 100), 100 * np.mean(scores, axis=1), "o-", label=name)
        rows.append([name, *map(spread, scores)])
    axes.set(xlabel="Clean mentions kept (%)", ylabel="Strict accuracy (%)", xticks=range(5, 30, 5))
    axes.legend()
    figure.savefig(options.work / "figure-5.png", dpi=110)
    return table(["Strict accuracy", *(f"{share:.0%}" for share in CLEAN_SHARES)], rows)


def figure_1(base, options, runner):
    from sklearn.manifold import TSNE

    variants = systems(base.but({"objective.ancestor_weight": 0.0}), options)
    groups = {name: seeded(run, 1) for name, run in variants.items()}
    runner.results(groups)
    mentions = (mention for record in sortal.read(base.test) for mention in record["mentions"])
    kinds = np.array([min(terminal_types(it["types"]), default="none") for it in mentions])
    shown = {
        kind: np.flatnonzero(kinds == kind)[:150] for kind, _ in Counter(kinds).most_common(10)
    }
    rows = np.concatenate(list(shown.values()))
    figure = Figure(figsize=(11, 4.2), layout="constrained")
    for axes, (name, [run]) in zip(figure.subplots(1, 2), groups.items(), strict=True):
        vectors = np.load(run.folder(options.work) / "vectors.npy")[rows].astype(np.float32)
        points = TSNE(perplexity=min(30, len(rows) - 1), random_state=0).fit_transform(vectors)
        for kind in shown:
            axes.scatter(*points[kinds[rows] == kind].T, s=6, label=kind.replace("$", r"\$"))
        axes.set(title=name, xticks=[], yticks=[])
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right", markerscale=2.5)
    figure.savefig(options.work / "figure-1.png", dpi=90)
    return "![t-SNE of test mentions](figure-1.png)\n"


def _tune(name, run, options):
    folder = options.work / "tuning" / name.lower().replace(" ", "-")
    folder.mkdir(parents=True, exist_ok=True)
    space = SEARCH + (CLSC_SEARCH if name == "CLSC" else "")
    searched = {line.split(" = ")[0] for line in space.splitlines()}
    (folder / "search.toml").write_text(f"extends = {json.dumps(run.preset)}\n[search]{space}")
    fixed = {key: value for key, value in run.settings.items() if key not in searched}
    return sortal.tune(
        run.train,
        folder,
        dev=run.dev,
        types=run.types,
        preset=folder / "search.toml",
        settings=fixed,
        trials=options.trials,
    )


def tuned(base, options, runner):
    """The same number of trials for each objective, then the best of each on the test set."""
    data = thinned(base, options.tune_share, options.work) if options.tune_share < 1 else base
    runs = {name: data.but(settings, preset=options.clsc) for name, settings in RIVALS.items()}
    found = dict(
        zip(
            runs, runner.pool.map(partial(_tune, options=options), runs, runs.values()), strict=True
        )
    )
    groups = {
        name: seeded(run.but(found[name]["best"]), options.seeds) for name, run in runs.items()
    }
    trials = [
        [
            name,
            ", ".join(f"{key.split('.')[1]} {value:.2g}" for key, value in trial["values"].items()),
            spread([trial["score"]]),
        ]
        for name in runs
        for trial in found[name]["trials"]
    ]
    return score_table(runner.results(groups)) + "\n" + table(["Trial", "Values", "Dev"], trials)
