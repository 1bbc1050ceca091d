"""Every call of the Python package, beside the libraries that do the same."""

import json
import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from operator import attrgetter, methodcaller
from typing import Any, Literal, TypeVar

import tantivy
from gensim.models import KeyedVectors, Word2Vec
from sklearn.feature_extraction.text import CountVectorizer

import gpuidx
from bench.jobs.commands import LANGUAGE_BYTES, SLOW_BYTES, WINDOW
from bench.jobs.job import Job, Prepare
from bench.jobs.sample import Sample, read_lines
from bench.peers.engines import find_program
from bench.peers.tantivy_peer import make_query

T = TypeVar("T")
Call = Callable[[], object]


def exhaust(items: Iterable[object]) -> None:
    deque(items, maxlen=0)


def for_each(function: Callable[[T], object], items: list[T]) -> Call:
    return lambda: exhaust(map(function, items))


def resources(s: Sample) -> Any:
    return {"threads": s.bench.threads, "device": s.bench.device}


def index(s: Sample) -> gpuidx.Index:
    return gpuidx.Index(s.index, **resources(s))


def vectors(s: Sample) -> gpuidx.Vectors:
    return gpuidx.load_vectors(s.vectors_bin, **resources(s))


def keyed(s: Sample) -> KeyedVectors:
    return KeyedVectors.load_word2vec_format(s.vectors_bin, binary=True)


def classifier(s: Sample) -> gpuidx.Classifier:
    return gpuidx.Classifier(s.text_maxent, **resources(s))


def language_model(s: Sample) -> gpuidx.LanguageModel:
    return gpuidx.LanguageModel(s.language_model)


def method(owner: Callable[[Sample], object], name: str, **options: object) -> Prepare:
    return lambda s: partial(methodcaller(name, **options), owner(s))


def attribute(owner: Callable[[Sample], object], name: str) -> Prepare:
    return lambda s: partial(attrgetter(name), owner(s))


def building_jobs() -> list[Job]:
    def build(inputs: Callable[[Sample], Any]) -> Prepare:
        return lambda s: partial(gpuidx.build, inputs(s), s.out, **resources(s))

    def their_tokenize(s: Sample) -> Call:
        return for_each(CountVectorizer().build_analyzer(), s.texts())

    return [
        Job("import", lambda _: [sys.executable, "-c", "import gpuidx"]),
        Job("prefix", lambda _: gpuidx.prefix),
        Job("build, a path", build(lambda s: s.documents_jsonl)),
        Job("build, strings", build(Sample.texts)),
        Job("build, dicts", build(lambda s: list(map(json.loads, read_lines(s.documents_jsonl))))),
        Job(
            "merge",
            lambda s: partial(gpuidx.merge, [s.index, s.other_index], s.out, **resources(s)),
        ),
        Job("tokenize", lambda s: for_each(gpuidx.tokenize, s.texts()), "sklearn", their_tokenize),
        Job(
            "Index.tokenize",
            lambda s: for_each(index(s).tokenize, s.texts()),
            "sklearn",
            their_tokenize,
        ),
    ]


def search_job(name: str, kind: str, layout: str) -> Job:
    def ours(s: Sample) -> Call:
        return for_each(index(s).search, [layout.format(query) for query in s.queries()])

    def theirs(s: Sample) -> Call:
        build = [*find_program("tantivy", s.bench), "build", s.documents_jsonl]
        folder = s.kept("tantivy", lambda to: [*build, to, s.bench.threads])
        opened = tantivy.Index.open(str(folder))
        searcher = opened.searcher()

        def best_ids(query: str) -> list[Any]:
            found = searcher.search(make_query(opened.schema, kind, query.split()), 10, count=False)
            return [searcher.doc(address)["id"] for _, address in found.hits]

        return for_each(best_ids, s.queries())

    return Job(f"Index.search, 1000 {name}", ours, "Tantivy", theirs)


def index_jobs() -> list[Job]:
    def their_vocabulary(s: Sample) -> Call:
        return partial(Word2Vec(min_count=1).build_vocab, corpus_file=str(s.tokens_txt))

    def words(s: Sample) -> list[str]:
        return [query.split()[0] for query in s.queries()]

    return [
        Job("Index", lambda s: partial(gpuidx.Index, s.index)),
        Job("Index.close", method(index, "close")),
        Job("Index.stats", method(index, "stats")),
        Job("Index.verify", method(index, "verify")),
        Job("Index.freq, 1000 words", lambda s: for_each(index(s).freq, words(s))),
        Job("Index.freq, 1000 phrases", lambda s: for_each(index(s).freq, s.queries())),
        Job("Index.freq, a list of them", lambda s: partial(index(s).freq, s.queries())),
        Job("Index.top", method(index, "top")),
        Job("Index.vocab", method(index, "vocab"), "gensim", their_vocabulary),
        Job("Vocabulary.ids", attribute(lambda s: index(s).vocab(), "ids")),
        search_job("pairs of words", "or", "{}"),
        search_job("phrases", "phrase", '"{}"'),
        Job("Index.compare", lambda s: partial(index(s).compare, s.other_index)),
        Job("Index.export", lambda s: partial(index(s).export, s.out / "tokens")),
        Job("Index.document_ids", method(index, "document_ids")),
        Job(
            "Index.document_term_matrix",
            method(index, "document_term_matrix"),
            "sklearn",
            lambda s: partial(CountVectorizer().fit_transform, s.texts()),
        ),
        Job("Index.cooccurrence", method(index, "cooccurrence", window=WINDOW)),
        Job("Index.tokens", lambda s: partial(lambda opened: exhaust(opened.tokens()), index(s))),
    ]


def vector_jobs() -> list[Job]:
    def train(model: Literal["skipgram", "cbow", "glove"]) -> Job:
        return Job(f"train, {model}", lambda s: partial(gpuidx.train, model, index(s), epochs=1))

    return [
        train("cbow"),
        Job(
            "load_vectors",
            lambda s: partial(gpuidx.load_vectors, s.vectors_bin),
            "gensim",
            lambda s: partial(KeyedVectors.load_word2vec_format, s.vectors_bin, binary=True),
        ),
        Job("Vectors", lambda s: partial(gpuidx.Vectors, vectors(s).words, vectors(s).array)),
        Job("Vectors.words", attribute(vectors, "words")),
        Job("Vectors.array", attribute(vectors, "array")),
        Job("Vectors.to_gensim", method(vectors, "to_gensim")),
        Job(
            "Vectors.save, as text",
            lambda s: partial(vectors(s).save, s.out / "vectors.txt"),
            "gensim",
            lambda s: partial(keyed(s).save_word2vec_format, s.out / "vectors.txt"),
        ),
        Job(
            "Vectors.similar, 100 words",
            lambda s: for_each(vectors(s).similar, s.known_words()[:100]),
            "gensim",
            lambda s: for_each(keyed(s).most_similar, s.known_words()[:100]),
        ),
        Job(
            "Vectors.evaluate",
            lambda s: partial(vectors(s).evaluate, analogies=s.known_txt),
            "gensim",
            lambda s: partial(keyed(s).evaluate_word_analogies, s.known_txt),
        ),
    ]


def classifier_jobs() -> list[Job]:
    jobs: dict[str, Prepare] = {
        "train_maxent": lambda s: partial(
            gpuidx.train_maxent, s.documents_jsonl, s.out / "model", **resources(s)
        ),
        "Classifier": lambda s: partial(gpuidx.Classifier, s.text_maxent),
        "Classifier.probabilities": lambda s: partial(classifier(s).probabilities, s.texts()),
        "Classifier.classify, one by one": lambda s: for_each(classifier(s).classify, s.texts()),
        "Classifier.classify_files": lambda s: partial(
            classifier(s).classify_files, s.documents_jsonl
        ),
    }
    return [Job(name, prepare, usual_bytes=SLOW_BYTES) for name, prepare in jobs.items()]


def language_jobs() -> list[Job]:
    jobs: dict[str, Prepare] = {
        "train_rnnlm": lambda s: partial(
            gpuidx.train_rnnlm, index(s), s.out / "model", valid=s.valid_txt, epochs=1
        ),
        "LanguageModel": lambda s: partial(gpuidx.LanguageModel, s.language_model),
        "LanguageModel.words": attribute(language_model, "words"),
        "LanguageModel.score": lambda s: partial(
            language_model(s).score, s.texts(), **resources(s)
        ),
        "LanguageModel.score_files": lambda s: partial(
            language_model(s).score_files, s.documents_jsonl, **resources(s)
        ),
    }
    return [Job(name, prepare, usual_bytes=LANGUAGE_BYTES) for name, prepare in jobs.items()]


def call_jobs() -> list[Job]:
    return [*building_jobs(), *index_jobs(), *vector_jobs(), *classifier_jobs(), *language_jobs()]
