"""Draws runs of words from an index's own text, so that common words are drawn often."""

import mmap
import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from bench.workbench import Workbench


def draw_phrases(
    bench: Workbench, index: Path, seed: int, size: Callable[[random.Random], int]
) -> Iterator[list[str]]:
    """Endless. Each begins at the first word after a random byte, and lies within a line."""
    tokens = bench.scratch / "tokens.txt"
    bench.ask("export", index, "--format", "tokens", "-o", tokens)
    chance = random.Random(seed)
    with tokens.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as text:
        while True:
            pattern = re.compile(rb"\S*\s((?:\S+ ){%d}\S+)" % (size(chance) - 1))
            while not (found := pattern.match(text, chance.randrange(len(text)))):
                pass
            yield found[1].decode().split()
