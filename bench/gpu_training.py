"""Times the trainers, the count of co-occurrences and the pass for phrases on a GPU and the CPU."""

import argparse
import os
import random
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from bench.measure import Command, interleave, latency, run
from bench.report import at_least, print_table
from bench.training_corpus import add_training_corpus_options, find_training_corpus
from bench.vector_scores import MARGINS, add_tests_option, print_means, score
from bench.workbench import Workbench, add_choices, make_parser, open_workbench, size

DEVICES = ("cpu", "cuda")
EPOCHS = 5
JOBS = ("skipgram", "cbow", "cooccur", "glove", "phrases")
MIN_SPEEDS = {"skipgram": 150, "cooccur": 500}  # millions of words a second
PHRASES = 100_000
SEEDS = (1, 2, 3)


def index_crawl(bench: Workbench, text_bytes: int) -> Path:
    """Each thread writes a part, from a seed of its own."""
    folder, index = bench.scratch / f"{text_bytes}", bench.scratch / f"{text_bytes}.idx"
    parts = [
        bench.make_crawl(text_bytes // bench.threads, "--seed", seed, "-o", folder / str(seed))
        for seed in range(bench.threads)
    ]
    with ThreadPoolExecutor(bench.threads) as pool:
        list(pool.map(run, parts))
    bench.ask("build", folder, "-o", index, "--device", "cpu")
    return index


def write_phrases(bench: Workbench) -> Path:
    """Beginnings of lines, from pages that larger crawls have too."""
    text = bench.ask("export", index_crawl(bench, 30 * 10**6), "--format", "tokens")
    lines = [words for line in text.splitlines() if len(words := line.split()) > 1]
    chance = random.Random(1)
    phrases = (words[: chance.randint(2, 13)] for words in chance.choices(lines, k=PHRASES))
    path = bench.scratch / "phrases.txt"
    path.write_text("".join(" ".join(phrase) + "\n" for phrase in phrases), encoding="utf-8")
    return path


def compare_speed(
    bench: Workbench, text_bytes: int, phrases: Path, options: argparse.Namespace
) -> None:
    index = index_crawl(bench, text_bytes)
    words: Command = ["--max-size", options.max_size, "--with-stopwords"]
    listed = bench.ask("vocab", index, "--min-count", 5, *words).splitlines()
    tokens = sum(int(line.split("\t")[1]) for line in listed)
    epochs: Command = [*words, "--epochs", EPOCHS]
    commands: dict[str, Command] = {
        "skipgram": ["train", "skipgram", index, *epochs],
        "cbow": ["train", "cbow", index, *epochs],
        "cooccur": ["cooccur", index, *words, "--window", 10],
        "glove": ["train", "glove", index, *epochs, "--window", 10],
        "phrases": ["freq", index, "--from", phrases, "--method", "scan"],
    }
    output = bench.scratch / "vectors.bin"
    rows, speeds = [], {}
    for job in options.jobs:
        is_training = commands[job][0] == "train"
        command = bench.gpuidx(*commands[job], "-o", output if is_training else os.devnull)
        timers = {name: partial(latency, [*command, "--device", name]) for name in options.devices}
        seconds = {name: cost.seconds for name, cost in interleave(timers, options.runs).items()}
        millions = tokens / 1e6 * (EPOCHS if is_training else 1)
        rows.append([job, *(f"{s:.2f} s, {millions / s:.0f} M/s" for s in seconds.values())])
        if job in MIN_SPEEDS and "cuda" in seconds:
            speeds[job] = millions / seconds["cuda"]
    title = f"{tokens / 1e6:.0f} M tokens of {len(listed):,} words, {bench.threads} threads"
    print_table(title, ["", *options.devices], rows)
    for job, speed in speeds.items():
        at_least(f"{job}, M words/s", speed, MIN_SPEEDS[job], "{:.0f}")


def compare_quality(bench: Workbench, index: Path, model: str, tests: Path) -> None:
    output = bench.scratch / "vectors.bin"
    scores: dict[str, list[dict[str, float]]] = {device: [] for device in DEVICES}
    for device in DEVICES:
        for seed in SEEDS:
            bench.ask("train", model, index, "-o", output, "--seed", seed, "--device", device)
            scores[device].append(score(bench, output, tests))
    means = print_means(model, scores)
    for test, margin in MARGINS.items():
        at_least(f"{test} on the GPU", means["cuda"][test], means["cpu"][test] - margin, "{:.3f}")


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    parser.set_defaults(threads=len(os.sched_getaffinity(0)))
    add_training_corpus_options(parser)
    add = parser.add_argument
    add("--sizes", nargs="*", type=size, default=[size("100M"), size("1G")], help="bytes of text")
    add_choices(parser, "--jobs", JOBS, "what to run")
    add("--devices", nargs="+", choices=["auto", *DEVICES], default=DEVICES, help="what to time")
    add("--max-size", type=size, default="100K", help="of the vocabulary, for the times")
    add_tests_option(parser)
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        phrases = write_phrases(bench)
        for text_bytes in options.sizes:
            compare_speed(bench, text_bytes, phrases, options)
        if options.tests:
            index = find_training_corpus(options, bench).index
            for model in ("skipgram", "cbow", "glove"):
                if model in options.jobs:
                    compare_quality(bench, index, model, options.tests)


if __name__ == "__main__":
    main()
