"""Compares queries on an index grown by many appends with the same text built at once."""

from functools import partial

from bench.measure import interleave, latency, run
from bench.report import at_most, print_table, require
from bench.workbench import make_parser, open_workbench, size

QUERIES: dict[str, list[str]] = {"freq": ["information"], "top": []}


def main() -> None:
    parser = make_parser(__doc__, runs=21)
    parser.add_argument("--size", type=size, default="1G", help="bytes of text in all")
    parser.add_argument("--appends", type=int, default=200, help="builds, of one file each")
    options = parser.parse_args()
    seconds = {}
    with open_workbench(options) as bench:
        shards = bench.write_crawl(options.size, options.appends)
        whole, grown = bench.scratch / "whole", bench.scratch / "grown"
        build_seconds = [
            latency(bench.build(whole, *shards)).seconds,
            sum(latency(bench.build(grown, shard)).seconds for shard in shards),
        ]
        for name, arguments in QUERIES.items():
            commands = {path.name: bench.gpuidx(name, path, *arguments) for path in (whole, grown)}
            answers = {run(command).stdout for command in commands.values()}
            require(len(answers) == 1, f"{name} answers differently after appends")
            jobs = {label: partial(latency, command) for label, command in commands.items()}
            seconds[name] = [cost.seconds for cost in interleave(jobs, options.runs).values()]
    print_table(
        f"{options.size / 1e6:g} MB of text, in milliseconds",
        ["", "Built at once", f"In {len(shards)} appends"],
        (
            [name, *(f"{time * 1e3:,.1f}" for time in times)]
            for name, times in {"build": build_seconds, **seconds}.items()
        ),
    )
    for name, (at_once, appended) in seconds.items():
        at_most(f"{name} after appends", appended / at_once, 2, "{:.2f} times as long")


if __name__ == "__main__":
    main()
