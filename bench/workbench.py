"""What every benchmark starts from: the common options, a scratch folder and the programs."""

import argparse
import json
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.measure import Argument, Command, Cost, build_cost, run

ROOT = Path(__file__).resolve().parent.parent

# Ranks share this process's cores, however many they are, and talk only within this machine.
OPEN_MPI_SETTINGS = {
    "ALLOW_RUN_AS_ROOT": "1",
    "ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "MCA_rmaps_base_oversubscribe": "1",
    "MCA_hwloc_base_binding_policy": "none",
    "MCA_pml": "ob1",
    "MCA_btl": "self,vader",
    "MCA_oob_tcp_if_include": "lo",
    "MCA_plm_rsh_agent": "",
}


def size(text: str) -> int:
    """Reads a number such as 500M or 2.5G, in powers of 1,000."""
    unit = {"K": 10**3, "M": 10**6, "G": 10**9}.get(text[-1:].upper())
    return round(float(text[:-1]) * unit) if unit else int(text)


def make_parser(description: str | None, runs: int | None = None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--programs", type=Path, default=ROOT / "build", help="the build folder")
    add("--scratch", type=Path, default=ROOT / "build", help="where temporary files go")
    add("--threads", type=int, default=2, help="every process is kept to this many cores")
    add("--device", choices=["auto", "cpu", "cuda"], default="auto", help="for gpuidx")
    if runs:
        add("--runs", type=int, default=runs, help="times are medians of this many")
    return parser


def add_choices(
    parser: argparse.ArgumentParser, flag: str, choices: Iterable[str], meaning: str
) -> None:
    """Adds an option that takes some of the choices, and by default all."""
    listed = list(choices)
    parser.add_argument(flag, nargs="+", choices=listed, default=listed, help=meaning)


@dataclass(frozen=True)
class Workbench:
    programs: Path
    scratch: Path
    threads: int
    device: str

    def gpuidx(self, *arguments: Argument) -> Command:
        return [self.programs / "gpuidx", *arguments]

    def on_ranks(self, ranks: int, *arguments: Argument) -> Command:
        settings = (f"OMPI_{name}={value}" for name, value in OPEN_MPI_SETTINGS.items())
        return ["env", *settings, "mpirun", "-n", ranks, self.programs / "gpuidx-mpi", *arguments]

    def make_crawl(self, *arguments: Argument) -> Command:
        return [self.programs / "make_crawl", *arguments]

    def write_crawl(self, text_bytes: int, shards: int, *options: Argument) -> list[Path]:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        shard_bytes = -(-text_bytes // shards)
        run(self.make_crawl(text_bytes, "--shard-size", shard_bytes, "-o", folder, *options))
        return sorted(folder.iterdir())

    def resources(self) -> Command:
        return ["--threads", self.threads, "--device", self.device]

    def build(self, index: Path, *arguments: Argument) -> Command:
        return self.gpuidx("build", *arguments, "-o", index, *self.resources())

    def build_cost(self, index: Path, *arguments: Argument, feed: Command = ()) -> Cost:
        return build_cost(self.build(index, *arguments), index, feed)

    def ask(self, *arguments: Argument) -> str:
        return run(self.gpuidx(*arguments)).stdout

    def stats(self, index: Path) -> dict[str, Any]:
        return dict(json.loads(self.ask("stats", index, "--json")))


@contextmanager
def open_workbench(options: argparse.Namespace) -> Iterator[Workbench]:
    # Without this, a peer's garbage collector or feeding thread would get cores of its own.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: options.threads])
    with tempfile.TemporaryDirectory(prefix="bench-", dir=options.scratch) as scratch:
        yield Workbench(options.programs.resolve(), Path(scratch), options.threads, options.device)
