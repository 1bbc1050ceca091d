"""Trains skip-gram and CBOW with gpuidx and with gensim, on the same tokens."""

import argparse
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy
from gensim.models import KeyedVectors

from bench.measure import Command, cost, interleave, run
from bench.report import at_least, print_table, require
from bench.training_corpus import TrainingCorpus, add_training_corpus_options, find_training_corpus
from bench.vector_scores import (
    ANALOGIES,
    ANALOGY_WORDS,
    MARGINS,
    PAIRS,
    add_tests_option,
    print_means,
    say_if_unscored,
    score,
)
from bench.workbench import Workbench, add_choices, make_parser, open_workbench

RATES = {"skipgram": 0.025, "cbow": 0.05}
TARGET_DIMENSION = 100
MIN_SPEEDUPS = {"skipgram": 18, "cbow": 6}
MIN_THREAD_GAIN = 1.6
SEEDS = (1, 2, 3)
# gensim adds up in single precision, which can turn a near tie.
SCORE_TOLERANCE = 0.0005


@dataclass(frozen=True)
class Trainers:
    bench: Workbench
    corpus: TrainingCorpus
    dimension: int
    epochs: int

    def settings(self, model: str, output: Path, threads: int, seed: int) -> Command:
        fixed = ["--window", "5", "--negative", "5", "--sample", "1e-4", "--lr", str(RATES[model])]
        sizes: Command = ["--dim", self.dimension, "--epochs", self.epochs]
        return ["-o", output, *fixed, *sizes, "--threads", threads, "--seed", seed]

    def ours(self, model: str, output: Path, threads: int = 1, seed: int = 1) -> Command:
        train = self.bench.gpuidx("train", model, self.corpus.index, "--device", self.bench.device)
        return [*train, *self.settings(model, output, threads, seed)]

    def gensim(self, model: str, output: Path, seed: int = 1) -> Command:
        peer: Command = [sys.executable, "-m", "bench.peers.gensim_peer", model, self.corpus.text]
        return [*peer, *self.settings(model, output, 1, seed)]


def compare_speed(trainers: Trainers, model: str, runs: int) -> None:
    bench = trainers.bench
    output = bench.scratch / "vectors.bin"
    alone, together = "gpuidx, 1 thread", f"gpuidx, {bench.threads} threads"
    jobs = {
        alone: partial(cost, trainers.ours(model, output)),
        together: partial(cost, trainers.ours(model, output, bench.threads)),
    }
    costs = interleave(jobs, runs)
    peer = costs["gensim, 1 thread"] = cost(trainers.gensim(model, output))
    words = bench.stats(trainers.corpus.index)["tokens"] * trainers.epochs
    print_table(
        f"{model}, dimension {trainers.dimension}, {words / 1e6:g} M words",
        ["", "Seconds", "M words/s", "Peak MB"],
        (
            [name, f"{c.seconds:.2f}", f"{words / c.seconds / 1e6:.2f}", c.peak_mb]
            for name, c in costs.items()
        ),
    )
    speedup = peer.seconds / costs[alone].seconds
    gain = costs[alone].seconds / costs[together].seconds
    if trainers.dimension != TARGET_DIMENSION:
        print(f"- {speedup:.2f} times gensim's speed, and {gain:.2f} times that on more threads")
        return
    at_least("times gensim's speed", speedup, MIN_SPEEDUPS[model])
    at_least(f"{bench.threads} threads against 1", gain, MIN_THREAD_GAIN)


def compare_quality(trainers: Trainers, model: str, tests: Path, kept: Path) -> None:
    bench = trainers.bench
    output = bench.scratch / "vectors.bin"
    scores: dict[str, list[dict[str, float]]] = {}
    for seed in SEEDS:
        theirs = kept / f"gensim-{model}-{seed}.bin"
        if not theirs.exists():
            run(trainers.gensim(model, theirs, seed))
        scores.setdefault("gensim", []).append(score(bench, theirs, tests))
        for threads in sorted({1, bench.threads}):
            run(trainers.ours(model, output, threads, seed))
            scores.setdefault(f"gpuidx --threads {threads}", []).append(score(bench, output, tests))
    means = print_means(model, scores)
    peer = means.pop("gensim")
    for name, mean in means.items():
        for test, margin in MARGINS.items():
            at_least(f"{name}, {test}", mean[test], peer[test] - margin, "{:.3f}")


def check_files(trainers: Trainers, tests: Path | None) -> None:
    """gensim must load our files as they are, and find the same neighbours and scores."""
    bench, index = trainers.bench, trainers.corpus.index
    binary, text, counts = (bench.scratch / name for name in ("v.bin", "v.txt", "vocab.txt"))
    run(trainers.ours("cbow", binary))
    run(trainers.ours("cbow", text))
    bench.ask("vocab", index, "--min-count", 5, "--format", "word2vec", "-o", counts)
    vectors = KeyedVectors.load_word2vec_format(binary, fvocab=counts, binary=True)
    rounded = KeyedVectors.load_word2vec_format(text)
    rows = [line.split("\t") for line in bench.ask("vocab", index, "--min-count", 5).splitlines()]
    loaded = [(word, vectors.get_vecattr(word, "count")) for word in rounded.index_to_key]
    require(loaded == [(row[0], int(row[1])) for row in rows], "gensim has other words or counts")
    require(numpy.abs(vectors.vectors - rounded.vectors).max() < 1e-6, "text and binary differ")

    a, b, c = vectors.index_to_key[100:103]
    ours = bench.ask("similar", binary, b, c, "--minus", a).split()[::2]
    theirs = [word for word, _ in vectors.most_similar([b, c], [a])]
    require(ours == theirs, f"the neighbours differ: {ours} and {theirs}")
    print(f"\n- gensim loads {len(loaded):,} vectors in both formats, with their counts")
    if tests:
        compare_scores(bench, binary, tests)


def compare_scores(bench: Workbench, binary: Path, tests: Path) -> None:
    start = time.perf_counter()
    ours = score(bench, binary, tests)
    middle = time.perf_counter()
    vectors = KeyedVectors.load_word2vec_format(binary, binary=True)
    theirs = {name: vectors.evaluate_word_pairs(tests / file)[1][0] for name, file in PAIRS.items()}
    theirs["Analogies"] = vectors.evaluate_word_analogies(tests / ANALOGIES, ANALOGY_WORDS)[0]
    results = {"gpuidx": (ours, middle - start), "gensim": (theirs, time.perf_counter() - middle)}
    print_table(
        "Scoring the same vectors",
        ["", *ours, "Seconds"],
        (
            [name, *(f"{value:.6f}" for value in scores.values()), f"{seconds:.2f}"]
            for name, (scores, seconds) in results.items()
        ),
    )
    for test, value in ours.items():
        require(abs(value - theirs[test]) < SCORE_TOLERANCE, f"{test} differs from gensim's")


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    add_training_corpus_options(parser)
    add = parser.add_argument
    add_choices(parser, "--parts", ["speed", "quality", "files"], "what to compare")
    add_choices(parser, "--models", RATES, "what to train")
    add("--dim", type=int, default=100, help="of the vectors")
    add("--epochs", type=int, default=3, help="for both trainers")
    add_tests_option(parser)
    add("--peer-vectors", type=Path, help="keep gensim's vectors in this folder, and reuse them")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        corpus = find_training_corpus(options, bench)
        trainers = Trainers(bench, corpus, options.dim, options.epochs)
        for model in options.models:
            if "speed" in options.parts:
                compare_speed(trainers, model, options.runs)
            if "quality" in options.parts and options.tests:
                kept = options.peer_vectors or bench.scratch
                compare_quality(trainers, model, options.tests, kept)
        if "files" in options.parts:
            check_files(trainers, options.tests)
    say_if_unscored(options)


if __name__ == "__main__":
    main()
