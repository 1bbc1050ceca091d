"""Counts a long list of phrases of 2 to 13 words, all drawn from the text, and the top n-grams."""

import argparse
from functools import partial
from itertools import islice

from bench.corpus import Corpus, add_corpus_options, find_corpora
from bench.measure import Command, cost, interleave
from bench.phrase_sample import draw_phrases
from bench.report import at_most, print_table, require
from bench.workbench import Workbench, make_parser, open_workbench

CHECKED = 100


def measure(bench: Workbench, corpus: Corpus, options: argparse.Namespace) -> None:
    index, file, counts = (bench.scratch / name for name in ["index", "phrases", "counts"])
    bench.build_cost(index, corpus.path)
    drawn = draw_phrases(bench, index, options.seed, lambda chance: chance.randint(2, 13))
    phrases = [" ".join(words) for words in islice(drawn, options.phrases)]
    file.write_text("".join(f"{phrase}\n" for phrase in phrases), encoding="utf-8")

    threads: Command = ["--threads", bench.threads]
    freq: Command = ["freq", index, "--from", file, "-o", counts, *threads]
    listed = f"freq of {len(phrases):,} phrases"
    commands: dict[str, Command] = {
        listed: [*freq, "--device", bench.device],
        "the same with --json": [*freq, "--device", bench.device, "--json"],
        "the same with --memory 256M": [*freq, "--device", "cpu", "--memory", "256M"],
        "top --ngram 2": ["top", index, "--ngram", 2, *threads],
        "top --ngram 10": ["top", index, "--ngram", 10, *threads],
    }
    jobs = {name: partial(cost, bench.gpuidx(*command)) for name, command in commands.items()}
    costs = interleave(jobs, options.runs)
    looked_up = bench.ask("freq", index, "--method", "lookup", "--", *phrases[:CHECKED])
    scanned = counts.read_text(encoding="utf-8")
    require(scanned.startswith(looked_up), "the pass and the look-ups disagree")

    print_table(
        f"Phrases in {corpus.name}, on {bench.threads} threads",
        ["", "Seconds", "Peak MB"],
        ([name, f"{c.seconds:.2f}", c.peak_mb] for name, c in costs.items()),
    )
    at_most(listed, costs[listed].seconds, 1.5, "{:.2f} s")


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    add_corpus_options(parser)
    parser.set_defaults(names=["web"])
    parser.add_argument("--phrases", type=int, default=100_000, help="in the list")
    parser.add_argument("--seed", type=int, default=1, help="of the phrases")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        for corpus in find_corpora(options, bench):
            measure(bench, corpus, options)


if __name__ == "__main__":
    main()
