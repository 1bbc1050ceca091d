"""Builds the same corpora with gpuidx, SQLite FTS5, Lucene and Tantivy."""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.corpus import Corpus, add_corpus_options, find_corpora
from bench.measure import Command, Cost, build_cost, folder_bytes, interleave, latency, run
from bench.peers.engines import find_program
from bench.report import at_least, at_most, print_table
from bench.workbench import Workbench, add_choices, make_parser, open_workbench

ENGINES = ["gpuidx", "fts5", "lucene", "tantivy"]
MAX_INDEX_SHARE = {"web": 0.38, "prose": 0.45}
QUERY_RUNS = 11


def compare(
    bench: Workbench, corpus: Corpus, programs: dict[str, Command], options: argparse.Namespace
) -> None:
    def index(engine: str) -> Path:
        return bench.scratch / engine

    def build_ours(on: Workbench, name: str) -> Cost:
        return on.build_cost(index(name), corpus.path, "--stopwords", options.stopwords)

    def build(engine: str) -> Cost:
        run(["cksum", corpus.path])  # or the first engine of a round might warm it for the others
        if engine == "gpuidx":
            return build_ours(bench, engine)
        command: Command = [*programs[engine], "build", corpus.path, index(engine), bench.threads]
        return build_cost(command, index(engine))

    def freq(engine: str) -> Command:
        return [*programs[engine], "freq", index(engine), options.word]

    text_bytes = corpus.text_bytes
    jobs: dict[str, Callable[[], Cost]] = {name: partial(build, name) for name in programs}
    if "gpuidx" in programs and bench.threads == 2:
        jobs["one thread"] = partial(build_ours, replace(bench, threads=1), "one thread")
    builds = interleave(jobs, options.runs)
    one_thread = builds.pop("one thread", None)
    queries = interleave({name: partial(latency, freq(name)) for name in programs}, QUERY_RUNS)
    shares = {name: folder_bytes(index(name)) / text_bytes for name in programs}
    first = next(iter(programs))
    print_table(
        f"Indexing {corpus.describe()}, on {bench.threads} threads",
        ["", "MB/s", f"{first} is", "Peak MB", "Index/text", "freq ms", f"With {options.word!r}"],
        (
            [
                name,
                f"{built.speed(text_bytes):.0f}",
                f"{built.seconds / builds[first].seconds:.2f}x",
                built.peak_mb,
                f"{shares[name]:.1%}",
                f"{queries[name].seconds * 1e3:.1f}",
                f"{int(run(freq(name)).stdout.split()[-1]):,} documents",
            ]
            for name, built in builds.items()
        ),
    )

    if "gpuidx" not in programs:
        return
    if peers := [built.seconds for name, built in builds.items() if name != "gpuidx"]:
        lead = min(peers) / builds["gpuidx"].seconds
        at_least("Speed against the fastest peer", lead, 4 if corpus.name == "multi" else 5)
    if one_thread:
        at_least("Two threads against one", one_thread.seconds / builds["gpuidx"].seconds, 1.8)
    at_most("Peak memory", builds["gpuidx"].peak_mb, 1000, "{:.0f} MB")
    if corpus.name in MAX_INDEX_SHARE:
        at_most("Index size", shares["gpuidx"], MAX_INDEX_SHARE[corpus.name], "{:.1%}")
    at_most("One-word freq", queries["gpuidx"].seconds * 1e3, 15, "{:.1f} ms")


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    add_corpus_options(parser)
    add_choices(parser, "--engines", ENGINES, "to run")
    parser.add_argument("--stopwords", default="english", help="gpuidx's; none is as FTS5 has it")
    parser.add_argument("--word", default="information", help="for the one-word query")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        programs = {engine: find_program(engine, bench) for engine in options.engines}
        for corpus in find_corpora(options, bench):
            compare(bench, corpus, programs, options)


if __name__ == "__main__":
    main()
