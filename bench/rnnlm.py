"""Trains the language model on the Penn Treebank, and the same network in PyTorch."""

import argparse
import gzip
import json
import statistics
import sys
from itertools import cycle, islice
from pathlib import Path

from bench.measure import Command, latency, run
from bench.report import at_least, at_most, print_table
from bench.workbench import Workbench, add_choices, make_parser, open_workbench, size

MOST_PERPLEXITY = {"elman": 135, "lstm": 110}
MOST_MINUTES = 45
MIN_SPEEDUPS = {"cpu": 1.5, "cuda": 2.0}
# The defaults for the whole Treebank, spelt out for both trainers.
NETWORK: Command = ["--streams", 64, "--bptt", 16, "--dropout", "0.2", "--lr", "0.004"]
SAMPLES = 1000
# Only PyTorch's warm loop is timed, so it needs no more. Our time includes starting the GPU.
MOST_PEER_WORDS = 500_000
# Otherwise glibc returns PyTorch's large tensors to the system, and each step faults them in again.
KEEP_FREED_MEMORY = ["env", "MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000"]


def find_part(folder: Path, part: str) -> Path:
    for path in sorted(folder.glob(f"ptb.{part}.txt*")):
        return path
    raise SystemExit(f"{folder} has no ptb.{part}.txt, plain or gzipped")


def build_index(bench: Workbench, text: Path) -> Path:
    index = bench.scratch / f"{text.name}.idx"
    run(bench.build(index, text, "--format", "lines", "--tokenizer", "whitespace"))
    return index


def write_sample(bench: Workbench, source: Path, words: int) -> Path:
    """The first lines, repeated if need be, and each other word once, to keep the vocabulary."""
    data = source.read_bytes()
    lines = (gzip.decompress(data) if source.suffix == ".gz" else data).decode().splitlines()
    tokens = [word for line in lines for word in line.split()]
    first = list(islice(cycle(lines), len(lines) * words // len(tokens)))
    others = sorted(set(tokens).difference(*map(str.split, set(first))))
    first += [" ".join(others[at : at + 20]) for at in range(0, len(others), 20)]
    sample = bench.scratch / f"sample-{words}.txt"
    sample.write_text("".join(f"{line}\n" for line in first))
    return sample


def compare_speed(bench: Workbench, options: argparse.Namespace) -> None:
    source = find_part(options.treebank, "train")
    index = build_index(bench, write_sample(bench, source, options.words))
    sample = write_sample(bench, source, min(options.words, MOST_PEER_WORDS))
    stats = bench.stats(index)
    tokens = stats["tokens"] + stats["documents"]
    valid = bench.scratch / "valid.txt"
    valid.write_text("the company said\n")
    train = bench.gpuidx("train", "rnnlm", index, "--valid", valid, "-o", bench.scratch / "model")
    peer: Command = [*KEEP_FREED_MEMORY, options.python, "-m", "bench.peers.torch_peer", sample]
    device = "cuda" if bench.device == "cuda" else "cpu"

    speeds = {}
    for cell in options.cells:
        for softmax in options.softmax:
            both: Command = [*NETWORK, "--cell", cell, "--hidden", options.hidden]
            both = [*both, "--threads", bench.threads, "--device", device]
            if softmax == "sampled":
                both = [*both, "--samples", SAMPLES]
            ours: Command = [*train, *both, "--softmax", softmax, "--epochs", 1, "--min-count", 1]
            rounds = [
                (tokens / latency(ours).seconds, float(run([*peer, *both]).stdout))
                for _ in range(options.runs)
            ]
            medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
            speeds[f"{cell}, {softmax} softmax"] = medians
    print_table(
        f"Words/s: {options.hidden} units, {stats['terms']:,} terms, {bench.threads} threads",
        ["", "gpuidx", "PyTorch"],
        ([name, *(f"{speed:,.0f}" for speed in pair)] for name, pair in speeds.items()),
    )
    for name, (speed, peer_speed) in speeds.items():
        at_least(f"{name}, times PyTorch's speed", speed / peer_speed, MIN_SPEEDUPS[device])


def check_quality(bench: Workbench, options: argparse.Namespace) -> None:
    index = build_index(bench, find_part(options.treebank, "train"))
    model = bench.scratch / "model"
    valid, test = (find_part(options.treebank, part) for part in ("valid", "test"))
    train = bench.gpuidx("train", "rnnlm", index, "--valid", valid, "-o", model)
    print("\n## Default settings on the whole Treebank\n")
    for cell in options.cells:
        minutes = latency([*train, "--cell", cell, "--device", bench.device]).seconds / 60
        scores = json.loads(bench.ask("score", model, test, "--format", "lines", "--json"))
        at_most(f"{cell}, test perplexity", scores["perplexity"], MOST_PERPLEXITY[cell])
        at_most(f"{cell}, minutes", minutes, MOST_MINUTES)


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    add = parser.add_argument
    add("--treebank", type=Path, required=True, help="a folder with ptb.{train,valid,test}.txt")
    add("--python", type=Path, default=sys.executable, help="one that has PyTorch")
    add_choices(parser, "--parts", ["speed", "quality"], "what to measure")
    add_choices(parser, "--cells", MOST_PERPLEXITY, "what to train")
    add_choices(parser, "--softmax", ["full", "sampled"], "for the speeds")
    add("--hidden", type=int, default=256, help="units, for the speeds")
    add("--words", type=size, default="100K", help="of text, for the speeds")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        if "speed" in options.parts:
            compare_speed(bench, options)
        if "quality" in options.parts:
            check_quality(bench, options)


if __name__ == "__main__":
    main()
