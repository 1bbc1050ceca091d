"""Times the host's part of a build, which bounds what any GPU can be fed."""

import shutil
import statistics
from pathlib import Path

from bench.measure import Command, run
from bench.report import at_least, at_most, print_table
from bench.workbench import Workbench, make_parser, open_workbench, size

# make_crawl's options, and the GB/s that a core should deliver.
FORMATS: dict[str, tuple[Command, float]] = {
    "Plain WET": ([], 2),
    "JSON Lines": (["--jsonl"], 2),
    "Gzipped WET": (["--gzip"], 0.7),
}
MAX_STORING_SECONDS = 0.3


def seconds_a_gigabyte(bench: Workbench, files: list[Path], runs: int) -> list[float]:
    """Of reading and parsing, of storing, and of committing."""
    index = bench.scratch / "index"
    rows = []
    for _ in range(runs):
        shutil.rmtree(index, ignore_errors=True)
        printed = run([bench.programs / "host_stages", index, *files]).stdout
        text_bytes, *seconds = map(float, printed.split())
        rows.append([stage / text_bytes * 1e9 for stage in seconds])
    return [statistics.median(stage) for stage in zip(*rows, strict=True)]


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    parser.add_argument("--size", type=size, default="300M", help="bytes of generated text")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        stages = {
            name: seconds_a_gigabyte(bench, bench.write_crawl(options.size, 1, *how), options.runs)
            for name, (how, _) in FORMATS.items()
        }
    print_table(
        "The host's stages, on one core",
        ["", "Reading and parsing, GB/s", "Storing segments, s/GB", "Totals and commit, s/GB"],
        (
            [name, f"{1 / reading:.2f}", f"{storing:.2f}", f"{committing:.2f}"]
            for name, (reading, storing, committing) in stages.items()
        ),
    )
    for name, (_, target) in FORMATS.items():
        at_least(name, 1 / stages[name][0], target, "{:.2f} GB/s")
    storing = statistics.median(storing for _, storing, _ in stages.values())
    at_most("Storing", storing, MAX_STORING_SECONDS, "{:.2f} s/GB")


if __name__ == "__main__":
    main()
