"""Times every command and every Python call on a tiny, a usual and a tenfold input."""

import argparse
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial

from bench.corpus import add_corpus_options, find_corpora
from bench.jobs import coverage
from bench.jobs.calls import call_jobs
from bench.jobs.commands import command_jobs
from bench.jobs.job import Job, Prepare, cost_on
from bench.jobs.sample import Sample, write_samples
from bench.measure import Cost, in_child, summarize
from bench.peers.stanford_glove import StanfordGlove, add_glove_option
from bench.report import print_table, require
from bench.workbench import make_parser, open_workbench

TINY_BYTES = 10_000
ENOUGH_SECONDS = 0.5  # a job is not run again after this, nor a peer on the tenfold input
MOST_GROWTH = 13
COLUMNS = [
    "Usual MB",
    "Tiny ms",
    "Usual ms",
    "Tenfold ms",
    "Growth",
    "Peak MB",
    "Peer",
    "gpuidx is",
]


@dataclass(frozen=True)
class Row:
    job: Job
    tiny: Cost
    ours: list[Cost]  # on the usual and the tenfold input
    theirs: list[Cost]  # on as many of those as the peer does quickly

    @property
    def growth(self) -> float:
        return self.ours[1].seconds / self.ours[0].seconds

    @property
    def leads(self) -> list[float]:
        return [
            their.seconds / our.seconds for our, their in zip(self.ours, self.theirs, strict=False)
        ]

    def cells(self) -> list[str]:
        return [
            self.job.name,
            f"{self.job.usual_bytes / 1e6:g}",
            *(figure(cost.seconds * 1e3) for cost in (self.tiny, *self.ours)),
            f"{self.growth:.1f}",
            " / ".join(f"{cost.peak_mb}" for cost in self.ours),
            self.job.peer if self.theirs else "",
            " / ".join(f"{figure(lead)}x" for lead in self.leads),
        ]


def figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 10 else f"{number:.1f}"


def sizes_of(job: Job) -> list[int]:
    return [TINY_BYTES, job.usual_bytes, 10 * job.usual_bytes]


def time_job(job: Job, samples: Mapping[int, Sample], runs: int) -> Row:
    def repeated(prepare: Prepare, sample: Sample) -> Cost:
        costs = [cost_on(sample, prepare)]
        while len(costs) < runs and sum(cost.seconds for cost in costs) < ENOUGH_SECONDS:
            costs.append(cost_on(sample, prepare))
        return summarize(costs)

    tiny, *larger = (samples[size] for size in sizes_of(job))
    row = Row(job, repeated(job.ours, tiny), [], [])
    for sample in larger:
        row.ours.append(repeated(job.ours, sample))
        if job.theirs and all(cost.seconds < ENOUGH_SECONDS for cost in row.theirs):
            row.theirs.append(repeated(job.theirs, sample))
    return row


def print_rows(title: str, rows: list[Row]) -> None:
    print_table(title, ["", *COLUMNS], map(Row.cells, rows))
    for row in rows:
        if row.growth > MOST_GROWTH:
            print(f"- {row.job.name}: ten times the input takes {row.growth:.0f} times as long")
        if min(row.leads, default=1) < 1:
            print(f"- {row.job.name}: {row.job.peer} is {1 / min(row.leads):.1f} times as fast")


def require_rows(jobs: list[Job], offered: Iterable[str]) -> None:
    missing = set(offered).difference(job.subject for job in jobs)
    require(not missing, f"bench/jobs has no row for {', '.join(sorted(missing))}")


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    add_corpus_options(parser)
    add_glove_option(parser, required=False)
    parser.set_defaults(names=["unseen"])
    parser.add_argument("--rows", type=re.compile, default="", help="those whose names match this")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        commands = command_jobs(options.glove and StanfordGlove(options.glove))
        calls = call_jobs()
        require_rows(commands, coverage.commands(bench))
        require_rows(calls, coverage.calls())
        tables = {
            title: [job for job in jobs if options.rows.search(job.name)]
            for title, jobs in (("Commands", commands), ("Python calls", calls))
        }
        sizes = {size for jobs in tables.values() for job in jobs for size in sizes_of(job)}
        require(bool(sizes), f"no row matches {options.rows.pattern}")
        for corpus in find_corpora(options, bench):
            samples = {size: Sample(bench, corpus, size) for size in sizes}
            in_child(partial(write_samples, samples.values(), corpus))
            for title, jobs in tables.items():
                if rows := [time_job(job, samples, options.runs) for job in jobs]:
                    print_rows(f"{title}, on {corpus.name} and {bench.threads} threads", rows)


if __name__ == "__main__":
    main()
