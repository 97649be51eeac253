"""Rerun the papers' experiments on any data: python benchmarks/papers --help

Finished runs are skipped. Each experiment writes WORK/NAME.md, and a figure WORK/NAME.png too.
"""

import argparse
import os
from pathlib import Path

import chen
import choi
from runs import Run, Runner

EXPERIMENTS = {
    "table-1": chen.table_1,
    "table-3": chen.table_3,
    "figure-5": chen.figure_5,
    "figure-1": chen.figure_1,
    "tuned": chen.tuned,
    "sources": choi.sources,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("experiments", nargs="+", choices=EXPERIMENTS)
    for name in ("train", "dev", "test", "vectors"):
        add(f"--{name}", required=True)
    add("--work", required=True, type=Path, help="a folder for runs, tables and plots")
    add("--types", help="a types file")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="for every run")
    add("--seeds", type=int, default=5, help="for the main rows")
    add("--other-seeds", type=int, help="for the other rows, if fewer")
    add("--clsc", default="clsc-bbn", choices=["clsc-bbn", "clsc-ontonotes"])
    add("--ancestor-weight", type=float, default=0.4, help="for the rows with hierarchy")
    add("--rows", default="", metavar="PATTERN", help="only these rows of table-1")
    add("--trials", type=int, default=20, help="for each objective in `tuned`")
    add("--tune-share", type=float, default=1, help="of the clean mentions, for `tuned`")
    add("--choi", default="choi", choices=["choi", "choi-ontonotes"])
    add("--linking", help="records labelled by entity, for `sources`")
    add("--head-words", help="records labelled by head word, for `sources`")
    add("--jobs", type=int, default=1, help="runs at once")
    options = parser.parse_args()
    options.other_seeds = options.other_seeds or options.seeds
    options.work.mkdir(parents=True, exist_ok=True)

    settings = {"encoder.name": options.vectors} | dict(it.split("=", 1) for it in options.set)
    base = Run([options.train], options.dev, options.test, options.types, "nfetc", settings)
    runner = Runner(options.work, options.jobs, max(os.cpu_count() // options.jobs, 1))
    with runner.pool:
        for name in options.experiments:
            report = EXPERIMENTS[name](base, options, runner)
            (options.work / f"{name}.md").write_text(report, "utf-8")
            print(f"{name}\n\n{report}", flush=True)


if __name__ == "__main__":
    main()
