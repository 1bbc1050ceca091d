"""Command lines for the programs of Stanford GloVe."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Argument, Command

MIN_COUNT = 5


def add_glove_option(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "--glove", type=Path, required=required, help="the build folder of stanfordnlp/GloVe"
    )


@dataclass(frozen=True)
class StanfordGlove:
    programs: Path

    def _filter(self, name: str, source: Path, target: Path, *options: Argument) -> Command:
        script = 'source=$1 target=$2; shift 2; exec "$@" <"$source" >"$target"'
        program = self.programs.resolve() / name
        return ["sh", "-c", script, "-", source, target, program, "-verbose", 0, *options]

    def vocab_count(self, text: Path, vocabulary: Path) -> Command:
        return self._filter("vocab_count", text, vocabulary, "-min-count", MIN_COUNT)

    def cooccur(self, text: Path, vocabulary: Path, pairs: Path, window: int) -> Command:
        options: Command = ["-vocab-file", vocabulary, "-window-size", window, "-memory", 4]
        return self._filter("cooccur", text, pairs, *options, "-overflow-file", f"{pairs}.part")

    def train(self, pairs: Path, vocabulary: Path, stem: Path, *options: Argument) -> Command:
        """Writes STEM.txt."""
        files: Command = ["-input-file", pairs, "-vocab-file", vocabulary, "-save-file", stem]
        return [self.programs / "glove", *files, *options]
