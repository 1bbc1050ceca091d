"""Trains word vectors on several MPI ranks of this machine, beside one."""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.measure import Command, interleave, latency, run
from bench.report import at_least, print_table
from bench.training_corpus import add_training_corpus_options, find_training_corpus
from bench.vector_scores import MARGINS, add_tests_option, print_means, say_if_unscored, score
from bench.workbench import Workbench, add_choices, make_parser, open_workbench

MIN_SPEEDUP = 1.7
# How far the ranks' mean score may fall short of one rank's.
RANK_MARGINS = MARGINS | {"Analogies": 0.02}
MODELS = ["skipgram", "cbow", "glove"]


@dataclass(frozen=True)
class Training:
    """A model with its default settings, on one thread of each rank."""

    bench: Workbench
    index: Path
    model: str
    epochs: int | None

    @property
    def vectors(self) -> Path:
        return self.bench.scratch / "vectors.bin"

    def on(self, ranks: int, seed: int = 1) -> Command:
        arguments: Command = [
            *("train", self.model, self.index, "-o", self.vectors, "--window", 5, "--seed", seed),
            *("--threads", 1, "--device", self.bench.device),
            *(("--epochs", self.epochs) if self.epochs else ()),
        ]
        return self.bench.on_ranks(ranks, *arguments)


def compare_speed(training: Training, runs: int) -> None:
    jobs = {"1 rank": training.on(1), "2 ranks": training.on(2)}
    costs = interleave({name: partial(latency, job) for name, job in jobs.items()}, runs)
    rows = ([name, f"{cost.seconds:.2f}"] for name, cost in costs.items())
    print_table(training.model, ["", "Seconds"], rows)
    speedup = costs["1 rank"].seconds / costs["2 ranks"].seconds
    at_least("times one rank's speed", speedup, MIN_SPEEDUP)


def compare_quality(training: Training, ranks: int, seeds: int, tests: Path) -> None:
    def scores_on(size: int, seed: int) -> dict[str, float]:
        run(training.on(size, seed))
        return score(training.bench, training.vectors, tests)

    sizes = {"1 rank": 1, f"{ranks} ranks": ranks}
    scores = {name: [scores_on(n, 1 + s) for s in range(seeds)] for name, n in sizes.items()}
    alone, together = print_means(training.model, scores).values()
    for test, margin in RANK_MARGINS.items():
        at_least(test, together[test], alone[test] - margin, "{:.3f}")


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    add_training_corpus_options(parser)
    add = parser.add_argument
    add_choices(parser, "--parts", ["speed", "quality"], "what to compare")
    add_choices(parser, "--models", MODELS, "what to train")
    add("--epochs", type=int, help="instead of each model's default")
    add("--ranks", type=int, default=4, help="for the quality")
    add("--seeds", type=int, default=3, help="scores are means of this many")
    add_tests_option(parser)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        index = find_training_corpus(options, bench).index
        for model in options.models:
            training = Training(bench, index, model, options.epochs)
            if "speed" in options.parts:
                compare_speed(training, options.runs)
            if "quality" in options.parts and options.tests:
                compare_quality(training, options.ranks, options.seeds, options.tests)
    say_if_unscored(options)


if __name__ == "__main__":
    main()
