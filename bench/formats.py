"""Builds the same text from plain JSON Lines, gzipped WET and Parquet."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow
import pyarrow.parquet

from bench.corpus import Corpus, add_corpus_options, find_corpora
from bench.measure import folder_bytes, interleave
from bench.report import at_least, print_table, require
from bench.warc import gzipped_record
from bench.workbench import Workbench, make_parser, open_workbench

Documents = list[dict[str, str]]
ROW_GROUP_ROWS = 1000


def write_jsonl(documents: Documents, path: Path) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(document, ensure_ascii=False) + "\n" for document in documents)


def write_wet(documents: Documents, path: Path) -> None:
    with path.open("wb") as out:
        for number, document in enumerate(documents):
            out.write(gzipped_record("conversion", number, "text/plain", document["text"].encode()))


def write_parquet(documents: Documents, path: Path) -> None:
    table = pyarrow.Table.from_pylist(documents)
    pyarrow.parquet.write_table(table, path, row_group_size=ROW_GROUP_ROWS, compression="snappy")


WRITERS: dict[str, Callable[[Documents, Path], None]] = {
    "jsonl": write_jsonl,
    "wet.gz": write_wet,
    "parquet": write_parquet,
}
MIN_SPEED = {"wet.gz": 0.6, "parquet": 0.7}


def convert(corpus: Corpus, folder: Path, shards: int) -> dict[str, Path]:
    """Returns a folder of shards for each format."""
    documents = list(corpus.documents())
    folders = {name: folder / name for name in WRITERS}
    for name, write in WRITERS.items():
        folders[name].mkdir(parents=True)
        for shard in range(shards):
            part = slice(len(documents) * shard // shards, len(documents) * (shard + 1) // shards)
            write(documents[part], folders[name] / f"{shard:05}.{name}")
    return folders


def compare(bench: Workbench, corpus: Corpus, shards: int, runs: int) -> None:
    inputs = convert(corpus, bench.scratch / corpus.name, shards)
    indexes = {name: bench.scratch / f"{name}.index" for name in inputs}
    costs = interleave(
        {name: partial(bench.build_cost, indexes[name], inputs[name]) for name in inputs}, runs
    )
    vocabularies = {bench.ask("vocab", index, "--with-stopwords") for index in indexes.values()}
    require(len(vocabularies) == 1, f"the formats of {corpus.name} give different vocabularies")
    print_table(
        f"Formats: {corpus.describe()}, in {shards} files, on {bench.threads} threads",
        ["", "Files MB", "MB/s of text", "Peak MB"],
        (
            [
                name,
                f"{folder_bytes(inputs[name]) / 1e6:.0f}",
                f"{cost.speed(corpus.text_bytes):.0f}",
                cost.peak_mb,
            ]
            for name, cost in costs.items()
        ),
    )
    for name, target in MIN_SPEED.items():
        speed = costs["jsonl"].seconds / costs[name].seconds
        at_least(f"Speed of {name} against jsonl", speed, target, "{:.0%}")


def main() -> None:
    parser = make_parser(__doc__, runs=5)
    add_corpus_options(parser)
    parser.add_argument("--shards", type=int, default=8, help="files a format")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        for corpus in find_corpora(options, bench):
            compare(bench, corpus, options.shards, options.runs)


if __name__ == "__main__":
    main()
