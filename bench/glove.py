"""Trains GloVe with gpuidx and with Stanford's trainer, on the same shuffled co-occurrences."""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.measure import Command, cost, interleave, run
from bench.peers.stanford_glove import StanfordGlove, add_glove_option
from bench.report import at_least, print_table
from bench.training_corpus import add_training_corpus_options, find_training_corpus
from bench.vector_scores import MARGINS, add_tests_option, print_means, say_if_unscored, score
from bench.workbench import Workbench, add_choices, make_parser, open_workbench

MIN_SPEEDUP = 3
RECORD_BYTES = 16
SEEDS = (1, 2, 3)


@dataclass(frozen=True)
class Trainers:
    """Both read the files that `gpuidx cooccur` wrote, and write STEM.txt."""

    bench: Workbench
    stanford: StanfordGlove
    pairs: Path
    vocabulary: Path
    dimension: int
    epochs: int

    def ours(self, stem: Path, seed: int = 1) -> Command:
        return self.bench.gpuidx(
            *("train", "glove", self.pairs, "--vocab", self.vocabulary, "-o", f"{stem}.txt"),
            *("--dim", self.dimension, "--epochs", self.epochs, "--seed", seed),
            *("--threads", self.bench.threads, "--device", self.bench.device),
        )

    def theirs(self, stem: Path, seed: int = 1) -> Command:
        sizes: Command = ["-vector-size", self.dimension, "-iter", self.epochs]
        rest: Command = ["-seed", seed, "-threads", self.bench.threads]
        return self.stanford.train(self.pairs, self.vocabulary, stem, *sizes, *rest)


def compare_speed(trainers: Trainers, runs: int) -> None:
    stem = trainers.bench.scratch / "vectors"
    costs = interleave({"gpuidx": partial(cost, trainers.ours(stem))}, runs)
    costs["Stanford glove"] = cost(trainers.theirs(stem))
    records = trainers.pairs.stat().st_size // RECORD_BYTES
    millions = records * trainers.epochs / 1e6
    print_table(
        f"GloVe, dimension {trainers.dimension}, {trainers.epochs} epochs of {records:,} records",
        ["", "Seconds", "M records/s", "Peak MB"],
        (
            [name, f"{c.seconds:.1f}", f"{millions / c.seconds:.1f}", c.peak_mb]
            for name, c in costs.items()
        ),
    )
    speedup = costs["Stanford glove"].seconds / costs["gpuidx"].seconds
    at_least("times Stanford's speed", speedup, MIN_SPEEDUP)


def compare_quality(trainers: Trainers, tests: Path, kept: Path) -> None:
    bench = trainers.bench
    scores: dict[str, list[dict[str, float]]] = {"gpuidx": [], "Stanford glove": []}
    for seed in SEEDS:
        ours, theirs = bench.scratch / "vectors", kept / f"stanford-{seed}"
        run(trainers.ours(ours, seed))
        if not theirs.with_suffix(".txt").exists():
            run(trainers.theirs(theirs, seed))
        scores["gpuidx"].append(score(bench, ours.with_suffix(".txt"), tests))
        scores["Stanford glove"].append(score(bench, theirs.with_suffix(".txt"), tests))
    means = print_means("GloVe", scores)
    for test, margin in MARGINS.items():
        at_least(test, means["gpuidx"][test], means["Stanford glove"][test] - margin, "{:.3f}")


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    add_glove_option(parser)
    add_training_corpus_options(parser)
    add = parser.add_argument
    add_choices(parser, "--parts", ["speed", "quality"], "what to compare")
    add("--window", type=int, default=10, help="on each side")
    add("--dim", type=int, default=100, help="of the vectors")
    add("--epochs", type=int, default=15, help="for both trainers")
    add_tests_option(parser)
    add("--peer-vectors", type=Path, help="keep Stanford's vectors in this folder, and reuse them")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        index = find_training_corpus(options, bench).index
        pairs, vocabulary = bench.scratch / "pairs.bin", bench.scratch / "vocab.txt"
        files: Command = ["-o", pairs, "--vocab-out", vocabulary]
        bench.ask("cooccur", index, *files, "--window", options.window, "--shuffle")
        stanford = StanfordGlove(options.glove)
        trainers = Trainers(bench, stanford, pairs, vocabulary, options.dim, options.epochs)
        if "speed" in options.parts:
            compare_speed(trainers, options.runs)
        if "quality" in options.parts and options.tests:
            compare_quality(trainers, options.tests, options.peer_vectors or bench.scratch)
    say_if_unscored(options)


if __name__ == "__main__":
    main()
