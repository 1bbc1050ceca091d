"""Checks that ten times the input takes about ten times as long, on shapes that invite worse."""

from collections.abc import Callable
from functools import partial

from bench.measure import interleave
from bench.report import at_most, print_table
from bench.workbench import make_parser, open_workbench, size

FACTOR = 10
MAX_TIME_FACTOR = 13
LINE = b"one long line of some words "


def repeat(unit: bytes, length: int) -> bytes:
    return unit * (length // len(unit))


def nest(opening: bytes, closing: bytes, length: int) -> bytes:
    depth = length // len(opening + closing)
    return opening * depth + closing * depth


# The file's name, and its contents for a length.
SHAPES: dict[str, Callable[[int], bytes]] = {
    "nested-blocks.html": partial(nest, b"<div>word ", b"</div>"),
    "nested-tables.html": partial(nest, b"<table><tr><td>word", b"</td></tr></table>"),
    "unclosed-inline.html": partial(nest, b"<b><i>word ", b"</p>"),
    "one-line.txt": partial(repeat, LINE),
    "one-line.jsonl": lambda length: b'{"text": "' + repeat(LINE, length) + b'"}',
    "one-token.txt": lambda length: b"word " + repeat(b"x", length),
}


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    parser.add_argument("--size", type=size, default="20M", help="of the smaller input")
    options = parser.parse_args()
    seconds = {}
    with open_workbench(options) as bench:
        for name, make in SHAPES.items():
            jobs = {}
            for label, length in {"small": options.size, "large": FACTOR * options.size}.items():
                path = bench.scratch / f"{label}-{name}"
                path.write_bytes(make(length))
                jobs[label] = partial(bench.build_cost, bench.scratch / "index", path)
            seconds[name] = [cost.seconds for cost in interleave(jobs, options.runs).values()]
    print_table(
        "Scaling, in seconds",
        ["", f"{options.size / 1e6:g} MB", f"{FACTOR * options.size / 1e6:g} MB"],
        ([name, f"{small:.3f}", f"{large:.3f}"] for name, (small, large) in seconds.items()),
    )
    for name, (small, large) in seconds.items():
        at_most(name, large / small, MAX_TIME_FACTOR, "{:.1f} times as long")


if __name__ == "__main__":
    main()
