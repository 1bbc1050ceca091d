"""Prints results as Markdown."""

from collections.abc import Iterable, Sequence


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[str(cell) for cell in row] for row in (columns, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    print(f"\n## {title}\n")
    for first, *rest in cells:
        numbers = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        print("|", " | ".join([first.ljust(widths[0]), *numbers]), "|")
    print(flush=True)


def at_least(what: str, value: float, target: float, layout: str = "{:.2f}") -> None:
    _print_verdict(what, layout.format(value), f"at least {layout.format(target)}", value >= target)


def at_most(what: str, value: float, target: float, layout: str = "{:.2f}") -> None:
    _print_verdict(what, layout.format(value), f"at most {layout.format(target)}", value <= target)


def _print_verdict(what: str, value: str, target: str, met: bool) -> None:
    print(f"- {what}: {value}, target {target}: {'met' if met else 'MISSED'}", flush=True)


def require(condition: bool, failure: str) -> None:
    """A missed target is only reported, but a wrong answer ends the benchmark."""
    if not condition:
        raise SystemExit(f"FAILED: {failure}")
