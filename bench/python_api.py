"""Times the Python package beside the command line, gensim and scikit-learn."""

import json
import os
import random
import shutil
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import scipy.sparse  # noqa: F401  # so that no job pays for the import
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import CountVectorizer

import gpuidx
from bench.corpus import Corpus, add_corpus_options, find_corpora
from bench.measure import Cost, call_cost, interleave, run
from bench.report import at_least, at_most, print_table, require
from bench.training_corpus import add_training_corpus_options, find_training_corpus
from bench.workbench import Workbench, add_choices, make_parser, open_workbench

MAX_PATHS_SHARE = 1.05
MAX_STRINGS_SHARE = 1.3
MIN_SPEED_UP = 20
MAX_FREQ_MICROSECONDS = 5
QUERIES = 100_000
PARTS = ["building", "vocabulary", "matrix", "freq"]


class Race:
    """Jobs that take turns in this process. Each finds no index, and its last answer is kept."""

    def __init__(self, bench: Workbench, runs: int) -> None:
        self.bench = bench
        self.runs = runs
        self.index = bench.scratch / "race.idx"
        self.answers: dict[str, Any] = {}

    def build(self, inputs: Any, **options: Any) -> gpuidx.Index:
        resources: Any = {"threads": self.bench.threads, "device": self.bench.device}
        gpuidx.build(inputs, self.index, progress=False, **resources, **options)
        return gpuidx.Index(self.index, **resources)

    def run(self, title: str, jobs: dict[str, Callable[[], object]]) -> list[float]:
        def timed(name: str) -> Callable[[], Cost]:
            def job() -> Cost:
                self.answers.pop(name, None)
                shutil.rmtree(self.index, ignore_errors=True)
                os.sync()
                return call_cost(lambda: self.answers.setdefault(name, jobs[name]()))

            return job

        costs = interleave({name: timed(name) for name in jobs}, self.runs)
        print_table(title, ["", "Seconds"], ([n, f"{c.seconds:.3f}"] for n, c in costs.items()))
        return [cost.seconds for cost in costs.values()]


def time_building(race: Race, corpus: Corpus) -> None:
    records = list(corpus.documents())
    texts = [record["text"] for record in records]
    program, paths, strings, _ = race.run(
        f"Building {corpus.describe()}",
        {
            "gpuidx build": lambda: run(race.bench.build(race.index, corpus.path, "--json")),
            "a path": lambda: race.build(corpus.path).stats(),
            "strings": lambda: race.build(iter(texts)).stats(),
            "dicts": lambda: race.build(iter(records)).stats(),
        },
    )
    tokens = {race.answers[name]["tokens"] for name in ("a path", "strings", "dicts")}
    require(tokens == {json.loads(race.answers["gpuidx build"].stdout)["tokens"]}, "tokens differ")
    at_most("From a path, share of the program's time", paths / program, MAX_PATHS_SHARE)
    at_most("From strings", strings / program, MAX_STRINGS_SHARE)


def time_vocabulary(race: Race, text: Path) -> None:
    def theirs() -> Word2Vec:
        model = Word2Vec(workers=race.bench.threads)
        model.build_vocab(corpus_file=str(text))
        return model

    def ours() -> gpuidx.Vocabulary:
        analyzer = {"tokenizer": "whitespace", "stopwords": "none"}
        return race.build(text, format="lines", counts_only=True, **analyzer).vocab(min_count=5)

    peer, own = race.run(f"From {text.name} to a vocabulary", {"gensim": theirs, "gpuidx": ours})
    keyed = race.answers["gensim"].wv
    expected = {word: keyed.get_vecattr(word, "count") for word in keyed.index_to_key}
    require({t.term: t.count for t in race.answers["gpuidx"]} == expected, "the counts differ")
    at_least("Times gensim's speed", peer / own, MIN_SPEED_UP, "{:.1f}")


def time_matrix(race: Race, text: Path, ready: gpuidx.Index) -> None:
    # The text's tokens are letters and digits, which both then cut alike.
    lines = text.read_text().splitlines()
    vectorizer = CountVectorizer(token_pattern=r"(?u)\b\w+\b")
    peer, own, again = race.run(
        f"From the lines of {text.name} to a document-term matrix",
        {
            "CountVectorizer": lambda: vectorizer.fit_transform(lines),
            "gpuidx": lambda: race.build(lines, stopwords="none").document_term_matrix(),
            "gpuidx, from an index": ready.document_term_matrix,
        },
    )
    columns = [vectorizer.vocabulary_[term] for term in ready.vocab().terms]
    difference = race.answers["CountVectorizer"][:, columns] - race.answers["gpuidx"]
    require(len(columns) == len(vectorizer.vocabulary_) and difference.nnz == 0, "cells differ")
    at_least("Times CountVectorizer's speed", peer / own, MIN_SPEED_UP, "{:.1f}")
    at_least("From an index", peer / again, MIN_SPEED_UP, "{:.1f}")


def time_freq(path: Path) -> None:
    def microseconds(words: Iterable[str]) -> float:
        index = gpuidx.Index(path)
        start = time.perf_counter()
        counts = [index.freq(word).count for word in words]
        return (time.perf_counter() - start) / len(counts) * 1e6

    vocabulary = gpuidx.Index(path).vocab()
    chance = random.Random(1)
    samples = {
        "Words as the text has them": chance.choices(
            vocabulary.terms, vocabulary.counts.tolist(), k=QUERIES
        ),
        "No word twice": chance.sample(vocabulary.terms, min(QUERIES, len(vocabulary))),
    }
    print(f"\n## Microseconds a freq call, on a newly opened index of {len(vocabulary):,} terms\n")
    for name, words in samples.items():
        at_most(name, microseconds(words), MAX_FREQ_MICROSECONDS)


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    add_corpus_options(parser)
    add_training_corpus_options(parser)
    add_choices(parser, "--parts", PARTS, "what to time")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        race = Race(bench, options.runs)
        for corpus in find_corpora(options, bench) if "building" in options.parts else []:
            time_building(race, corpus)
        if options.parts == ["building"]:
            return
        tokens = find_training_corpus(options, bench)
        if "vocabulary" in options.parts:
            time_vocabulary(race, tokens.text)
        if "matrix" in options.parts:
            time_matrix(race, tokens.text, gpuidx.Index(tokens.index, threads=bench.threads))
        if "freq" in options.parts:
            time_freq(tokens.index)


if __name__ == "__main__":
    main()
