"""A row of the benchmark, and how one side of it is timed."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass

from bench.jobs.sample import Sample
from bench.measure import Command, Cost, call_cost, cost, in_child

USUAL_BYTES = 10_000_000

# Does whatever is not to be timed, and returns what is: a process, or a call in this one.
Prepare = Callable[[Sample], Command | Callable[[], object]]


@dataclass(frozen=True)
class Job:
    name: str  # of the command or the call, and after a comma what sets this row apart
    ours: Prepare
    peer: str = ""
    theirs: Prepare | None = None
    usual_bytes: int = USUAL_BYTES

    @property
    def subject(self) -> str:
        return self.name.partition(",")[0]


def cost_on(sample: Sample, prepare: Prepare) -> Cost:
    """Each run has a process of its own, so that none finds another's caches or memory."""

    def measure() -> Cost:
        shutil.rmtree(sample.out, ignore_errors=True)
        sample.out.mkdir()
        work = prepare(sample)
        return call_cost(work) if callable(work) else cost(work)

    return in_child(measure)
