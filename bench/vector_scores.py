"""Scores word vectors on public tests with `gpuidx eval`."""

import argparse
import json
import statistics
from pathlib import Path

from bench.report import print_table
from bench.workbench import Workbench

PAIRS = {"WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.txt"}
ANALOGIES = "questions-words.txt"
ANALOGY_WORDS = 30_000
# How far a trainer's mean score may fall short of its peer's.
MARGINS = {"WordSim-353": 0.02, "SimLex-999": 0.02, "Analogies": 0.015}


def add_tests_option(parser: argparse.ArgumentParser) -> None:
    files = f"{', '.join(PAIRS.values())} and {ANALOGIES}"
    parser.add_argument("--tests", type=Path, help=f"to score vectors, a folder with {files}")


def say_if_unscored(options: argparse.Namespace) -> None:
    if not options.tests:
        print("\nQuality was not measured: name a folder of tests with --tests.")


def score(bench: Workbench, vectors: Path, tests: Path) -> dict[str, float]:
    """Spearman's correlation on each list of pairs, and the share of analogies solved."""

    def first_figure(*options: str | int | Path) -> float:
        return float(json.loads(bench.ask("eval", vectors, "--json", *options))[0]["value"])

    scores = {name: first_figure("--pairs", tests / file) for name, file in PAIRS.items()}
    solved = first_figure("--analogies", tests / ANALOGIES, "--max-size", ANALOGY_WORDS)
    return scores | {"Analogies": solved}


def print_means(
    model: str, scores: dict[str, list[dict[str, float]]]
) -> dict[str, dict[str, float]]:
    """Prints and returns each trainer's mean scores over its seeds."""
    means = {
        name: {test: statistics.mean(seed[test] for seed in seeds) for test in MARGINS}
        for name, seeds in scores.items()
    }
    print_table(
        f"{model}, mean of {len(next(iter(scores.values())))} seeds",
        ["", *MARGINS],
        ([name, *(f"{value:.3f}" for value in mean.values())] for name, mean in means.items()),
    )
    return means
