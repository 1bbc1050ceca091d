"""Draws docs/performance.svg from the table "At a glance" in docs/performance.md."""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from bench.workbench import ROOT

SECTION = re.compile(r"^## At a glance\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL)
MULTIPLE = re.compile(r"([\d.]+) times")
BLUE, ORANGE, GREY = "#2f6fb3", "#d9822b", "#d8dce0"
# Text stays text, and the same table gives the same bytes.
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "gpuidx", "font.size": 9}


@dataclass(frozen=True)
class Result:
    label: str
    speed: float
    target: float | None

    @property
    def is_missed(self) -> bool:
        return self.target is not None and self.speed < self.target


def read_results(page: Path) -> list[Result]:
    """The columns are Job, Peer, gpuidx is and Target. A figure is written as "3.1 times"."""
    section = "".join(SECTION.findall(page.read_text(encoding="utf-8")))
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("|")]
    results = []
    for job, peer, speed, target in rows[2:]:
        name = re.sub(r"\]\(.*?\)|[\[`]", "", job).strip()
        measured, aimed = MULTIPLE.search(speed), MULTIPLE.search(target)
        if not measured:
            raise SystemExit(f"{page}: the row of {name} has no figure such as '3.1 times'")
        label = f"{name} ({peer.strip()})"
        results.append(Result(label, float(measured[1]), float(aimed[1]) if aimed else None))
    if not results:
        raise SystemExit(f"{page} has no table under 'At a glance'")
    return results


def draw(results: list[Result]) -> Figure:
    figure = Figure(figsize=(8, 0.9 + 0.27 * len(results)), layout="constrained")
    axes = figure.subplots()
    for row, result in enumerate(results):
        axes.barh(row, result.speed - 1, 0.62, left=1, color=ORANGE if result.is_missed else BLUE)
    targets = {row: result.target for row, result in enumerate(results) if result.target}
    axes.scatter([*targets.values()], [*targets], 190, "black", marker="|", label="Target")
    if any(result.is_missed for result in results):
        axes.bar(1, 0, color=ORANGE, label="Short of it")

    speeds = [result.speed for result in results]
    ticks = [step * 10.0**power for power in range(-1, 4) for step in (1, 2, 5)]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlim(0.95 * min(1, *speeds), 1.1 * max(*speeds, *targets.values()))
    axes.set_xlabel("gpuidx's speed, as a multiple of the peer's")
    axes.set_yticks(range(len(results)), [result.label for result in results])
    axes.set_ylim(len(results) - 0.5, -0.5)
    figures = axes.secondary_yaxis("right")
    figures.set_yticks(range(len(results)), [f"{speed:g}×" for speed in speeds], weight="bold")
    for side in (axes, figures):
        side.tick_params(length=0)
        side.spines[:].set_visible(False)
    axes.grid(axis="x", color=GREY)
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper right", ncols=2, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", nargs="?", type=Path, default=ROOT / "docs/performance.md")
    page = parser.parse_args().page
    with rc_context(STYLE):
        figure = draw(read_results(page))
        figure.savefig(page.with_suffix(".svg"), metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
