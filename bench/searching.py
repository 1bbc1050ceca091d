"""Times the top 10 for fresh random queries on one warm thread, beside Lucene and Tantivy."""

import argparse
import statistics
from itertools import islice
from pathlib import Path

from bench.corpus import Corpus, add_corpus_options, find_corpora
from bench.measure import Command, run
from bench.peers.engines import find_program
from bench.phrase_sample import draw_phrases
from bench.report import at_most, print_table, require
from bench.workbench import Workbench, make_parser, open_workbench, size

PEERS = ["lucene", "tantivy"]
KINDS = ["word", "or", "and", "phrase"]
COUNT_KINDS = ["count-word", "count-phrase"]  # for gpuidx alone
# The most that gpuidx may take of the faster peer's time, at the median and the 99th percentile.
TARGETS = {"word": (0.5, 1), "or": (0.5, 1), "and": (0.5, 1), "phrase": (1, 3)}

Queries = list[tuple[str, list[str]]]
Percentiles = dict[str, tuple[float, float]]


def draw_queries(bench: Workbench, index: Path, options: argparse.Namespace) -> Queries:
    """Each query has its own draw of two adjacent words, which every engine tokenizes alike."""
    searchable = {line.split()[0] for line in bench.ask("vocab", index).splitlines()}
    pairs = (
        pair
        for pair in draw_phrases(bench, index, options.seed, lambda _: 2)
        if all(w.isascii() and w.isalpha() and len(w) < 40 and w in searchable for w in pair)
    )
    kinds = KINDS * (options.warm_up + options.queries) + COUNT_KINDS * options.queries
    return list(zip(kinds, islice(pairs, len(kinds)), strict=True))


def time_queries(command: Command, file: Path, queries: Queries, warm_up: int) -> Percentiles:
    file.write_text("".join(f"{kind} {' '.join(words)}\n" for kind, words in queries))
    answers = [line.split() for line in run(command).stdout.splitlines()]
    times: dict[str, list[float]] = {}
    for (kind, _), (time, _) in list(zip(queries, answers, strict=True))[warm_up:]:
        times.setdefault(kind, []).append(float(time))
    found = sum(hits != "0" for _, hits in answers) / len(answers)
    require(found > 0.95, f"{command[0]} found only {found:.0%} of queries drawn from the text")
    return {
        kind: (statistics.median(some), statistics.quantiles(some, n=100)[-1])
        for kind, some in times.items()
    }


def compare(bench: Workbench, corpus: Corpus, options: argparse.Namespace) -> None:
    index, file = bench.scratch / "gpuidx", bench.scratch / "queries.txt"
    bench.build_cost(index, corpus.path)
    queries = draw_queries(bench, index, options)
    warm_up = len(KINDS) * options.warm_up
    own: Command = [bench.programs / "search_times", index, file, options.memory]
    results = {"gpuidx": time_queries(own, file, queries, warm_up)}
    for peer in options.peers:
        program, folder = find_program(peer, bench), bench.scratch / f"{peer}-{corpus.name}"
        run([*program, "build", corpus.path, folder, bench.threads])
        searches = [query for query in queries if query[0] in KINDS]
        results[peer] = time_queries([*program, "search", folder, file], file, searches, warm_up)

    print_table(
        f"Microseconds a query on {corpus.name}: median / 99th percentile",
        ["", *KINDS, *COUNT_KINDS],
        (
            [name]
            + [
                "{:.1f} / {:.0f}".format(*times[kind]) if kind in times else ""
                for kind in KINDS + COUNT_KINDS
            ]
            for name, times in results.items()
        ),
    )
    for kind, targets in TARGETS.items() if options.peers else ():
        for i, what in enumerate(["median", "99th percentile"]):
            faster = min(results[peer][kind][i] for peer in options.peers)
            share = results["gpuidx"][kind][i] / faster
            at_most(f"{kind}, {what}, against the faster peer", share, targets[i])


def main() -> None:
    parser = make_parser(__doc__)
    add_corpus_options(parser)
    parser.set_defaults(names=["web"])
    add = parser.add_argument
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="to run")
    add("--queries", type=int, default=2000, help="of each kind, each timed once")
    add("--warm-up", type=int, default=5000, help="other queries of each kind, run first")
    add("--memory", type=size, default=0, help="for gpuidx, such as 256M; 0 is its default")
    add("--seed", type=int, default=1, help="of the queries")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        for corpus in find_corpora(options, bench):
            compare(bench, corpus, options)


if __name__ == "__main__":
    main()
