"""Builds a generated crawl whose vocabulary is far larger than the memory limit."""

import shutil
from pathlib import Path

from bench.measure import Command, Cost, cost, folder_bytes, run
from bench.report import at_least, at_most, print_table, require
from bench.workbench import Workbench, make_parser, open_workbench, size

SHARDS = 80
MIB = 1 << 20
DISK_PER_TEXT_BYTE = 2.5  # the shards, the index and its spills
TERMS_IN_20_GB = 50_000_000


def build(
    bench: Workbench, index: Path, text_bytes: int, shards: list[Path], limit: Command
) -> Cost:
    if shards:
        return bench.build_cost(index, *shards, *limit)
    return bench.build_cost(index, "-", *limit, feed=bench.make_crawl(text_bytes))


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--size", type=size, default="20G", help="bytes of text")
    add("--memory-mib", type=int, default=1024, help="gpuidx's memory limit")
    add("--stream", action="store_true", help="pipe the text in, even if the disk has room for it")
    options = parser.parse_args()
    limit = ["--memory", f"{options.memory_mib}M"]
    with open_workbench(options) as bench:
        has_room = shutil.disk_usage(bench.scratch).free > DISK_PER_TEXT_BYTE * options.size
        shards = bench.write_crawl(options.size, SHARDS) if has_room and not options.stream else []
        index = bench.scratch / "index"
        rows, speeds, peaks = [], [], []
        for divisor in (10, 1):
            text_bytes = options.size // divisor
            built = build(bench, index, text_bytes, shards[: SHARDS // divisor], limit)
            terms = bench.stats(index)["terms"]
            speeds.append(built.speed(text_bytes))
            peaks.append(built.peak_bytes / MIB)
            share = folder_bytes(index) / text_bytes
            figures = [f"{speeds[-1]:.0f}", f"{peaks[-1]:.0f}", f"{terms:,}", f"{share:.1%}"]
            rows.append([f"{text_bytes / 1e9:g} GB", *figures])
        source = "from WET files" if shards else "piped from make_crawl, on the same cores"
        print_table(f"Growth, {source}", ["Text", "MB/s", "Peak MiB", "Terms", "Index/text"], rows)
        at_least("Speed against the first tenth", speeds[1] / speeds[0], 0.8, "{:.0%}")
        at_most("Peak of build", max(peaks), options.memory_mib, "{:.0f} MiB")
        if options.size >= size("20G"):
            at_least("Distinct terms", terms, TERMS_IN_20_GB, "{:,}")

        output = bench.scratch / "vocab.tsv"
        listed = cost(bench.gpuidx("vocab", index, "--with-stopwords", "-o", output, *limit))
        label = f"Peak of vocab, which took {listed.seconds:.1f} s"
        at_most(label, listed.peak_bytes / MIB, options.memory_mib, "{:.0f} MiB")
        lines = int(run(["wc", "-l", output]).stdout.split()[0])
        require(lines == terms, f"vocab lists {lines} terms, but stats counts {terms}")


if __name__ == "__main__":
    main()
