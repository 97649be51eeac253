"""The ablation of sources in the supplement of Choi et al. 2018."""

from runs import spread, table


def sources(base, options, runner):
    """--train alone, and with each of --linking and --head-words, and both."""
    extras = {"": []}
    if options.linking:
        extras[" + linking"] = [options.linking]
    if options.head_words:
        extras |= {f"{name} + head words": [*it, options.head_words] for name, it in extras.items()}
    run = base.but(preset=options.choi)
    groups = {
        f"Own data{name}": [
            run.but({"training.seed": seed}, train=run.train + files)
            for seed in range(options.seeds)
        ]
        for name, files in extras.items()
    }
    rows = []
    for name, results in runner.results(groups).items():
        columns = [_columns(result["test"]) for result in results]
        rows.append([name, *(spread(it[title] for it in columns) for title in columns[0])])
    return table(["Sources", *columns[0]], rows)


def _columns(scores):
    columns = {"MRR x 100": scores["mrr"], "Strict": scores["strict_accuracy"]}
    columns |= {f"Macro {it[0].upper()}": scores[f"macro_{it}"] for it in ("precision", "recall")}
    columns |= {"Macro F1": scores["macro_f1"], "Micro F1": scores["micro_f1"]}
    columns |= {
        f"{name.capitalize()} F1": it["f1"] for name, it in scores["per_granularity"].items()
    }
    if scores["other"]["gold"]:
        columns |= {
            "Typed F1": scores["typed"]["f1"],
            "Other accuracy": scores["other"]["accuracy"],
        }
    return columns
