"""Times whole processes."""

import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

Argument = str | int | Path
Command = Sequence[Argument]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int = 0

    def speed(self, text_bytes: int) -> float:
        """In MB/s."""
        return text_bytes / 1e6 / self.seconds


def words(command: Command) -> list[str]:
    return [str(argument) for argument in command]


def run(
    command: Command, feed: Command = (), statuses: Container[int] = (0,)
) -> subprocess.CompletedProcess[str]:
    """Runs a command, with the output of `feed` as its input. Any other status is fatal."""
    with ExitStack() as stack:
        source = None
        if feed:
            feeder = subprocess.Popen(words(feed), stdout=subprocess.PIPE)
            source = stack.enter_context(feeder).stdout
        result = subprocess.run(words(command), stdin=source, capture_output=True, encoding="utf-8")
    if result.returncode not in statuses:
        failure = f"{shlex.join(result.args)} exited with {result.returncode}"
        raise SystemExit(f"{failure}:\n{result.stderr}")
    if feed and feeder.returncode != 0:
        raise SystemExit(f"{shlex.join(words(feed))} exited with {feeder.returncode}")
    return result


def latency(command: Command) -> Cost:
    start = time.perf_counter()
    run(command)
    return Cost(time.perf_counter() - start)


def cost(command: Command, feed: Command = ()) -> Cost:
    # A child's peak memory starts from its parent's, so a small process has to be the parent.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        run(["/usr/bin/time", "--format=%M", "--output", report.name, *command], feed)
        return Cost(time.perf_counter() - start, int(report.read()) * 1024)


def build_cost(command: Command, index: Path, feed: Command = ()) -> Cost:
    """The cost of making `index` anew, with no earlier writes still on their way to disk."""
    shutil.rmtree(index, ignore_errors=True)
    os.sync()
    return cost(command, feed)


def interleave(jobs: Mapping[str, Callable[[], Cost]], runs: int) -> dict[str, Cost]:
    """Each job's median time and highest peak. The jobs take turns, so drift hits all alike."""
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(runs)]
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds),
            max(costs[name].peak_bytes for costs in rounds),
        )
        for name in jobs
    }


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
