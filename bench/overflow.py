"""Indexes one word more often than 32 bits can count."""

from bench.report import print_table, require
from bench.workbench import make_parser, open_workbench


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--count", type=int, default=2**32 + 5, help="of the word")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        index = bench.scratch / "index"
        feed = ["sh", "-c", f"yes 'w w w w w w w w w w' | head -c {2 * options.count}"]
        built = bench.build_cost(index, "-", "--format", "text", feed=feed)
        counts = {
            "freq": int(bench.ask("freq", index, "w").split()[1]),
            "top": int(bench.ask("top", index).split()[1]),
            "vocab": int(bench.ask("vocab", index).split()[1]),
            "stats": bench.stats(index)["tokens"],
        }
    cost = f"{built.seconds:.1f} s and {built.peak_mb} MB"
    print_table(f"One word {options.count} times, built in {cost}", ["", "Count"], counts.items())
    require(set(counts.values()) == {options.count}, "a count is wrong")


if __name__ == "__main__":
    main()
