"""Tantivy at its fastest, with positions: its default tokenizer, and a segment a thread.

build CORPUS.jsonl FOLDER THREADS
freq FOLDER WORD
"""

import sys
from pathlib import Path

import tantivy

HEAP_BYTES_A_THREAD = 500_000_000


def build(corpus: Path, folder: Path, threads: int) -> None:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
    schema.add_text_field("text")
    folder.mkdir()
    index = tantivy.Index(schema.build(), path=str(folder))
    writer = index.writer(heap_size=HEAP_BYTES_A_THREAD * threads, num_threads=threads)
    with corpus.open("rb", buffering=1 << 20) as lines:
        for line in lines:
            writer.add_json(line.decode())  # parsed in Rust
    writer.commit()


def print_frequency(folder: str, word: str) -> None:
    # The Python binding has document counts, but no counts of occurrences.
    print(word, tantivy.Index.open(folder).searcher().doc_freq("text", word), sep="\t")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["build", corpus, folder, threads]:
            build(Path(corpus), Path(folder), int(threads))
        case ["freq", folder, word]:
            print_frequency(folder, word)
        case _:
            sys.exit(__doc__)
