"""Builds on several MPI ranks of this machine, and asks an index of a cluster's size."""

import argparse
import json
import resource
from functools import partial

from bench.measure import Command, build_cost, interleave, latency, run
from bench.report import at_least, at_most, print_table, require
from bench.workbench import Workbench, add_choices, make_parser, open_workbench, size

FILE_BYTES = 125_000_000  # about a WET file of Common Crawl
FILE_HANDLES = 1024
QUERY_RUNS = 5


def write_files(bench: Workbench, text_bytes: int) -> Command:
    return bench.write_crawl(text_bytes, max(text_bytes // FILE_BYTES, 2))


def compare_speed(bench: Workbench, options: argparse.Namespace) -> None:
    files = write_files(bench, options.size)
    one, two = bench.scratch / "one", bench.scratch / "two"
    arguments: Command = ["build", *files, "--threads", 1, "--device", bench.device, "-o"]
    jobs = {
        "One process": partial(build_cost, bench.gpuidx(*arguments, one), one),
        "2 ranks": partial(build_cost, bench.on_ranks(2, *arguments, two), two),
    }
    costs = interleave(jobs, options.runs)
    require(bench.ask("top", one, "-n", 5000) == bench.ask("top", two, "-n", 5000), "top differs")
    rows = ([name, f"{cost.speed(options.size):.0f}"] for name, cost in costs.items())
    print_table(f"Building {options.size / 1e9:g} GB, on one thread a rank", ["", "MB/s"], rows)
    speedup = costs["One process"].seconds / costs["2 ranks"].seconds
    at_least("times one process's speed", speedup, 1.7)


def measure_serial_part(bench: Workbench, options: argparse.Namespace) -> None:
    def processor_seconds() -> float:
        used = resource.getrusage(resource.RUSAGE_CHILDREN)
        return used.ru_utime + used.ru_stime

    files = write_files(bench, options.large_size)
    arguments: Command = ["build", *files, "--threads", 1, "--device", bench.device, "--json"]
    before = processor_seconds()
    built = run(bench.on_ranks(bench.threads, *arguments, "-o", bench.scratch / "large"))
    work = processor_seconds() - before
    summary = json.loads(built.stdout)
    serial = summary["serial_milliseconds"] / 1e3
    print_table(
        f"Building {options.large_size / 1e9:g} GB on {bench.threads} ranks, in seconds",
        ["Whole", "All the ranks' work", "Planning and committing"],
        [[f"{summary['milliseconds'] / 1e3:.1f}", f"{work:.1f}", f"{serial:.2f}"]],
    )
    at_most("The part that only one rank can do", serial / work, 0.02, "{:.2%}")


def ask_many_segments(bench: Workbench, options: argparse.Namespace) -> None:
    index = bench.scratch / "many"
    resource.setrlimit(resource.RLIMIT_NOFILE, (FILE_HANDLES, FILE_HANDLES))
    run([bench.programs / "many_segments", index, options.segments])
    queries = {
        "freq of a word": bench.gpuidx("freq", index, "information"),
        "top": bench.gpuidx("top", index),
        "freq of a phrase": bench.gpuidx("freq", index, "information about"),
        "search": bench.gpuidx("search", index, "page7"),
    }
    for name in ("freq of a word", "freq of a phrase"):
        count = int(run(queries[name]).stdout.split()[-1])
        require(count == options.segments, f"{name} gives {count}")
    costs = interleave({name: partial(latency, job) for name, job in queries.items()}, QUERY_RUNS)
    rows = ([name, f"{cost.seconds * 1e3:,.0f}"] for name, cost in costs.items())
    print_table(f"{options.segments:,} segments, {FILE_HANDLES:,} file handles", ["", "ms"], rows)
    at_most("One-word freq", costs["freq of a word"].seconds * 1e3, 250, "{:.0f} ms")


PARTS = {"speed": compare_speed, "serial": measure_serial_part, "segments": ask_many_segments}


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    add = parser.add_argument
    add_choices(parser, "--parts", PARTS, "to run")
    add("--size", type=size, default="2G", help="bytes of text, for the speed")
    add("--large-size", type=size, default="20G", help="bytes of text, for the serial part")
    add("--segments", type=int, default=50_000, help="of the simulated index")
    options = parser.parse_args()
    for part in options.parts:
        with open_workbench(options) as bench:
            PARTS[part](bench, options)


if __name__ == "__main__":
    main()
