"""Tantivy at its fastest, with positions: its default tokenizer, and a segment a thread.

build CORPUS.jsonl FOLDER THREADS
freq FOLDER WORD
search FOLDER QUERIES
"""

import sys
import time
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


def make_query(schema: tantivy.Schema, kind: str, words: list[str]) -> tantivy.Query:
    if kind == "phrase":
        return tantivy.Query.phrase_query(schema, "text", [*words])
    terms = [tantivy.Query.term_query(schema, "text", word, "freq") for word in words]
    role = tantivy.Occur.Must if kind == "and" else tantivy.Occur.Should
    return terms[0] if kind == "word" else tantivy.Query.boolean_query([(role, t) for t in terms])


def time_queries(folder: str, queries: Path) -> None:
    """Takes the time of a search for nothing off each query's, so that the binding is not timed."""
    index = tantivy.Index.open(folder)
    searcher = index.searcher()

    def timed(query: tantivy.Query) -> tuple[int, int]:
        start = time.perf_counter_ns()
        result = searcher.search(query, 10, count=False)
        return time.perf_counter_ns() - start, len(result.hits)

    overhead = min(timed(tantivy.Query.empty_query())[0] for _ in range(1000))
    for kind, *words in map(str.split, queries.read_text().splitlines()):
        nanoseconds, hits = timed(make_query(index.schema, kind, words))
        print((nanoseconds - overhead) / 1e3, hits)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["build", corpus, folder, threads]:
            build(Path(corpus), Path(folder), int(threads))
        case ["freq", folder, word]:
            print_frequency(folder, word)
        case ["search", folder, queries]:
            time_queries(folder, Path(queries))
        case _:
            sys.exit(__doc__)
