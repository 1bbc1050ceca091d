"""The text that every trainer is measured on, and its index."""

import argparse
import random
import re
from dataclasses import dataclass
from pathlib import Path

from bench.corpus import Corpus
from bench.measure import run
from bench.workbench import Workbench, make_parser, open_workbench, size

TOKEN = re.compile("[a-z0-9]{1,80}")


@dataclass(frozen=True)
class TrainingCorpus:
    """Tokens with a space between, a document a line. The index holds exactly those tokens."""

    text: Path

    @property
    def index(self) -> Path:
        return self.text.with_suffix(".idx")


def write_tokens(source: Corpus, tokens: int, path: Path) -> None:
    texts = [document["text"] for document in source.documents()]
    random.Random(1).shuffle(texts)
    with path.open("w") as out:
        for text in texts:
            if line := TOKEN.findall(text.lower())[:tokens]:
                print(*line, file=out)
                tokens -= len(line)
            if tokens == 0:
                break


def add_training_corpus_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--source", type=Path, help="a JSON Lines corpus; without one, text is generated")
    add("--tokens", type=size, default="10M", help="how much of it to take")
    add("--text", type=Path, help="keep the tokens here, the index beside them, and reuse both")


def find_training_corpus(options: argparse.Namespace, bench: Workbench) -> TrainingCorpus:
    corpus = TrainingCorpus(options.text or bench.scratch / "tokens.txt")
    if not corpus.text.exists():
        source = options.source or bench.write_crawl(20 * options.tokens, 1, "--jsonl")[0]
        write_tokens(Corpus(source.stem, source), options.tokens, corpus.text)
    analyzer = ["--format", "lines", "--tokenizer", "whitespace", "--stopwords", "none"]
    run(bench.build(corpus.index, corpus.text, *analyzer))
    return corpus


def main() -> None:
    parser = make_parser(__doc__)
    add_training_corpus_options(parser)
    options = parser.parse_args()
    if options.text is None:
        parser.error("name the file to write with --text")
    with open_workbench(options) as bench:
        stats = bench.stats(find_training_corpus(options, bench).index)
    print(f"{stats['tokens']:,} tokens in {stats['documents']:,} lines")


if __name__ == "__main__":
    main()
