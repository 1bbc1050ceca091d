"""Times whole processes, and calls in this one."""

import io
import os
import re
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import ExitStack, redirect_stderr
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")
Argument = str | int | Path
Command = Sequence[Argument]


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int = 0

    def speed(self, text_bytes: int) -> float:
        """In MB/s."""
        return text_bytes / 1e6 / self.seconds

    @property
    def peak_mb(self) -> int:
        return round(self.peak_bytes / 1e6)


def words(command: Command) -> list[str]:
    return [str(argument) for argument in command]


def with_input(file: Path, command: Command) -> Command:
    return ["sh", "-c", 'exec "$@" <"$0"', file, *command]


def run(
    command: Command,
    feed: Command = (),
    statuses: Container[int] = (0,),
    output: int = subprocess.PIPE,
) -> subprocess.CompletedProcess[str]:
    """Runs a command, with the output of `feed` as its input. Any other status is fatal."""
    with ExitStack() as stack:
        source = None
        if feed:
            feeder = subprocess.Popen(words(feed), stdout=subprocess.PIPE)
            source = stack.enter_context(feeder).stdout
        result = subprocess.run(
            words(command), stdin=source, stdout=output, stderr=subprocess.PIPE, encoding="utf-8"
        )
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
        timed: Command = ["/usr/bin/time", "--format=%M", "--output", report.name, *command]
        start = time.perf_counter()
        run(timed, feed, output=subprocess.DEVNULL)
        return Cost(time.perf_counter() - start, int(report.read()) * 1024)


def build_cost(command: Command, index: Path, feed: Command = ()) -> Cost:
    """The cost of making `index` anew, with no earlier writes still on their way to disk."""
    shutil.rmtree(index, ignore_errors=True)
    os.sync()
    return cost(command, feed)


def call_cost(call: Callable[[], object]) -> Cost:
    """The peak is of what the call adds to this process's memory."""

    def peak_bytes() -> int:
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    Path("/proc/self/clear_refs").write_text("5")  # brings the peak down to the present size
    before = peak_bytes()
    with redirect_stderr(io.StringIO()):  # on a terminal, progress bars would be drawn
        start = time.perf_counter()
        result = call()  # and kept, so that freeing it is not timed
        seconds = time.perf_counter() - start
    del result
    return Cost(seconds, peak_bytes() - before)


def in_child(function: Callable[[], T]) -> T:
    """Calls it in a forked process. A failure there is fatal here."""
    context = get_context("fork")
    results = context.SimpleQueue()
    child = context.Process(target=lambda: results.put(function()))
    child.start()
    child.join()
    if child.exitcode != 0:
        raise SystemExit(1)
    result: T = results.get()
    return result


def summarize(runs: Sequence[Cost]) -> Cost:
    """The median time and the highest peak."""
    return Cost(statistics.median(c.seconds for c in runs), max(c.peak_bytes for c in runs))


def interleave(jobs: Mapping[str, Callable[[], Cost]], runs: int) -> dict[str, Cost]:
    """A summary of each job's runs. The jobs take turns, so drift hits all alike."""
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(runs)]
    return {name: summarize([costs[name] for costs in rounds]) for name in jobs}


def folder_bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
