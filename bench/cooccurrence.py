"""Counts co-occurrences with gpuidx and with Stanford GloVe's cooccur, and compares them."""

import filecmp
import os
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse

from bench.measure import Command, Cost, cost, interleave, run
from bench.peers.stanford_glove import StanfordGlove, add_glove_option
from bench.report import at_most, print_table, require
from bench.training_corpus import add_training_corpus_options, find_training_corpus
from bench.workbench import make_parser, open_workbench

RECORD = np.dtype([("word", "<i4"), ("context", "<i4"), ("value", "<f8")])
MAX_TIME_SHARE = 0.1
TOLERANCE = 1e-9  # Stanford's sums are of doubles, in the order of the text


def read_words(vocabulary: Path) -> list[bytes]:
    return vocabulary.read_bytes().split()[::2]


def read_matrix(pairs: Path, vocabulary: Path, words: list[bytes]) -> scipy.sparse.csr_matrix:
    """With its rows and columns in the order of `words`."""
    place = {word: i for i, word in enumerate(words)}
    places = np.array([0] + [place[word] for word in read_words(vocabulary)], dtype=np.int32)
    records = np.fromfile(pairs, RECORD)
    cells = (places[records["word"]], places[records["context"]])
    return scipy.sparse.csr_matrix((records["value"], cells), shape=(len(words), len(words)))


def largest_difference(a: scipy.sparse.csr_matrix, b: scipy.sparse.csr_matrix) -> float:
    same_cells = np.array_equal(a.indptr, b.indptr) and np.array_equal(a.indices, b.indices)
    return float(np.max(np.abs(a.data / b.data - 1))) if same_cells else np.inf


def fresh_cost(command: Command, output: Path) -> Cost:
    output.unlink(missing_ok=True)
    os.sync()
    return cost(command)


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    add_glove_option(parser)
    add_training_corpus_options(parser)
    parser.add_argument("--window", type=int, default=10, help="on each side")
    options = parser.parse_args()
    stanford = StanfordGlove(options.glove)
    with open_workbench(options) as bench:
        corpus = find_training_corpus(options, bench)
        our_words, their_words, theirs = (bench.scratch / name for name in ("a", "b", "theirs"))
        run(stanford.vocab_count(corpus.text, their_words))
        command = stanford.cooccur(corpus.text, their_words, theirs, options.window)
        jobs = {"Stanford cooccur": partial(fresh_cost, command, theirs)}
        outputs: dict[str, Path] = {}
        for name in ("gpuidx", "gpuidx --memory 64M", "gpuidx --shuffle", "gpuidx --format npz"):
            device = "cpu" if "--memory" in name else bench.device
            outputs[name] = bench.scratch / f"ours{len(outputs)}"
            command = bench.gpuidx(
                *("cooccur", corpus.index, "-o", outputs[name], "--vocab-out", our_words),
                *("--window", options.window, "--threads", bench.threads, "--device", device),
                *name.split()[1:],
            )
            jobs[name] = partial(fresh_cost, command, outputs[name])
        costs = interleave(jobs, options.runs)

        plain, tight, shuffled, npz = outputs.values()
        words = read_words(our_words)
        require(sorted(words) == sorted(read_words(their_words)), "the vocabularies differ")
        ours = read_matrix(plain, our_words, words)
        difference = largest_difference(ours, read_matrix(theirs, their_words, words))
        require(difference <= TOLERANCE, f"the values differ from Stanford's by {difference}")
        require(filecmp.cmp(plain, tight, shallow=False), "--memory changes the bytes")
        unshuffled = read_matrix(shuffled, our_words, words)
        require(largest_difference(ours, unshuffled) == 0, "--shuffle changes the matrix")
        require(largest_difference(ours, scipy.sparse.load_npz(npz)) == 0, "the .npz differs")
    print_table(
        f"{ours.nnz:,} co-occurrences of {len(words):,} words, window {options.window}",
        ["", "Seconds", "Peak MB"],
        ([name, f"{c.seconds:.2f}", c.peak_mb] for name, c in costs.items()),
    )
    at_most("Relative difference from Stanford's values", difference, TOLERANCE, "{:.0e}")
    share = costs["gpuidx"].seconds / costs["Stanford cooccur"].seconds
    at_most("Share of Stanford's time", share, MAX_TIME_SHARE, "{:.3f}")


if __name__ == "__main__":
    main()
