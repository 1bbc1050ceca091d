"""Corpora: files NAME.jsonl whose records have an id and a text."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bench.workbench import Workbench

GENERATED_BYTES = 200_000_000


@dataclass
class Corpus:
    name: str
    path: Path

    def documents(self) -> Iterator[dict[str, str]]:
        with self.path.open("rb") as lines:
            for record in map(json.loads, lines):
                yield {"id": record["id"], "text": record["text"]}

    @cached_property
    def text_bytes(self) -> int:
        return sum(len(document["text"].encode()) for document in self.documents())

    def describe(self) -> str:
        return f"{self.name}, {self.text_bytes / 1e6:.0f} MB of text"


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--corpus", type=Path, help="a folder of NAME.jsonl; without one, text is generated")
    add("--names", nargs="+", default=["web", "prose"], help="which files of the folder to use")


def find_corpora(options: argparse.Namespace, bench: Workbench) -> list[Corpus]:
    if options.corpus is None:
        return [Corpus("crawl", bench.write_crawl(GENERATED_BYTES, 1, "--jsonl")[0])]
    corpora = [Corpus(name, options.corpus / f"{name}.jsonl") for name in options.names]
    for corpus in corpora:
        if not corpus.path.is_file():
            raise SystemExit(f"{corpus.path} does not exist; choose other corpora with --names")
    return corpora
