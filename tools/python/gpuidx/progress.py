"""How a long call shows that it is working."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias


class Progress(NamedTuple):
    """How far a stage of a call has come. A `total` of 0 is unknown."""

    stage: str
    done: int
    total: int
    detail: str


# True for a bar, False for none, None for one on a terminal or in a notebook; or a function, which
# is called on the caller's thread up to ten times a second, and may raise to stop the call.
ShowProgress: TypeAlias = bool | Callable[[Progress], object] | None
Listener: TypeAlias = Callable[[str, int, int, str], object]


class Bar:
    """A bar for each stage, made only when there is something to show."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""

    def __call__(self, now: Progress) -> None:
        if now.stage != self._stage or self._bar is None:
            self.close()
            if now.done == now.total > 0:
                return
            from tqdm.auto import tqdm  # which takes longer than most calls

            self._stage = now.stage
            self._bar = tqdm(
                desc=now.stage,
                initial=now.done,
                total=now.total or None,
                unit="B" if now.stage == "indexing" else "",
                unit_scale=True,
                miniters=0,
                leave=False,
            )
        self._bar.total = now.total or None
        self._bar.set_postfix_str(now.detail, refresh=False)
        self._bar.update(now.done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def someone_watches() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


@contextmanager
def listening(show: ShowProgress, stage: str) -> Iterator[Listener]:
    """The listener that gpuidx._core takes. `stage` names the work until that names its own."""
    bar = Bar()

    def listen(named: str, done: int, total: int, detail: str) -> None:
        now = Progress(named or stage, done, total, detail)
        if callable(show):
            show(now)
        elif someone_watches() if show is None else show:
            bar(now)

    try:
        yield listen
    finally:
        bar.close()
