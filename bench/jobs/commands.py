"""Every command of the program, beside the programs that do the same."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench.jobs.job import USUAL_BYTES, Job, Prepare
from bench.jobs.sample import ONE_EPOCH, Sample, write_lines
from bench.measure import Argument, Command, with_input
from bench.peers.opennlp import compile_opennlp_peer
from bench.peers.stanford_glove import StanfordGlove

SLOW_BYTES = USUAL_BYTES // 10
LANGUAGE_BYTES = USUAL_BYTES // 100
WINDOW = 10
WORD2VEC: Command = ["--dim", 100, "--window", 5, "--negative", 5, "--sample", "1e-4", *ONE_EPOCH]
TERMS_BY_COUNT = "SELECT term, cnt, doc FROM terms ORDER BY cnt DESC"


def on_index(command: str, *arguments: Argument) -> Prepare:
    return lambda s: s.gpuidx(*command.split(), s.index, *arguments)


def writing(command: str, *arguments: Argument) -> Prepare:
    return lambda s: s.gpuidx(*command.split(), s.index, *arguments, "-o", s.out / "file.bin")


def build_fts5(s: Sample, folder: Path, threads: int = 1) -> Command:
    return [s.bench.programs / "fts5_peer", "build", s.documents_jsonl, folder, threads]


def fts5(statements: Callable[[Sample], list[str]]) -> Prepare:
    def prepare(s: Sample) -> Command:
        write_lines(s.out / "sql", (f"{statement};" for statement in statements(s)))
        return ["sqlite3", s.kept("fts5", partial(build_fts5, s)) / "0", f".read {s.out / 'sql'}"]

    return prepare


def count_word(word: str) -> str:
    return f"SELECT cnt, doc FROM terms WHERE term = '{word}'"


def count_phrase(phrase: str) -> str:
    return f"""SELECT count(*) FROM pages('"{phrase}"')"""


def best_ten(query: str) -> str:
    ranked = f"SELECT rowid FROM pages('{query}') ORDER BY rank LIMIT 10"
    return f"SELECT name FROM ({ranked}) AS best JOIN names ON names.rowid = best.rowid"


def either(query: str) -> str:
    return " OR ".join(query.split())


def first_word(s: Sample) -> str:
    return s.queries()[0].split()[0]


def index_jobs() -> list[Job]:
    return [
        Job(
            "build",
            lambda s: s.bench.build(s.out / "index", s.documents_jsonl),
            "FTS5",
            lambda s: build_fts5(s, s.out, s.bench.threads),
        ),
        Job("build, lines", lambda s: s.bench.build(s.out, s.lines_txt, "--format", "lines")),
        Job(
            "build, on 2 ranks",
            lambda s: s.bench.on_ranks(
                *(2, "build", s.documents_jsonl, s.lines_txt, "-o", s.out, "--threads", 1)
            ),
        ),
        Job("merge", lambda s: s.gpuidx("merge", s.index, s.other_index, "-o", s.out)),
        Job(
            "verify",
            on_index("verify"),
            "FTS5",
            fts5(lambda _: ["INSERT INTO pages(pages) VALUES('integrity-check')"]),
        ),
        Job("stats", on_index("stats")),
        Job("tokenize", lambda s: with_input(s.lines_txt, s.gpuidx("tokenize"))),
        Job("export, tokens", writing("export", "--format", "tokens")),
        Job("export, ciff", writing("export", "--format", "ciff")),
        Job("report", writing("report")),
    ]


def query_jobs() -> list[Job]:
    return [
        Job(
            "freq, a word",
            lambda s: s.gpuidx("freq", s.index, first_word(s)),
            "FTS5",
            fts5(lambda s: [count_word(first_word(s))]),
        ),
        Job(
            "freq, a phrase",
            lambda s: s.gpuidx("freq", s.index, s.queries()[0]),
            "FTS5",
            fts5(lambda s: [count_phrase(s.queries()[0])]),
        ),
        Job(
            "freq, 1000 phrases",
            lambda s: s.gpuidx("freq", s.index, "--from", s.queries_txt),
            "FTS5",
            fts5(lambda s: list(map(count_phrase, s.queries()))),
        ),
        Job("top", on_index("top"), "FTS5", fts5(lambda _: [f"{TERMS_BY_COUNT} LIMIT 20"])),
        Job("top, 3-grams", on_index("top", "--ngram", 3)),
        Job("vocab", on_index("vocab"), "FTS5", fts5(lambda _: [TERMS_BY_COUNT])),
        Job(
            "search, two words",
            lambda s: s.gpuidx("search", s.index, s.queries()[0]),
            "FTS5",
            fts5(lambda s: [best_ten(either(s.queries()[0]))]),
        ),
        Job(
            "search, a phrase with snippets",
            lambda s: s.gpuidx("search", s.index, f'"{s.queries()[0]}"', "--snippets"),
        ),
        Job(
            "search, 1000 topics",
            lambda s: s.gpuidx("search", s.index, "--topics", s.topics_tsv, "-k", 10),
            "FTS5",
            fts5(lambda s: [best_ten(either(query)) for query in s.queries()]),
        ),
        Job("compare", lambda s: s.gpuidx("compare", s.index, s.other_index)),
    ]


def word2vec_job(model: str, rate: str) -> Job:
    def gensim(s: Sample) -> Command:
        peer: Command = [sys.executable, "-m", "bench.peers.gensim_peer", model, s.tokens_txt]
        rest: Command = ["--lr", rate, "--seed", 1, "--threads", s.bench.threads]
        return [*peer, *WORD2VEC, *rest, "-o", s.out / "file.bin"]

    ours = writing(f"train {model}", *WORD2VEC, "--lr", rate, "--with-stopwords")
    return Job(f"train {model}", ours, "gensim", gensim)


def vector_jobs(stanford: StanfordGlove | None) -> list[Job]:
    def their_cooccur(glove: StanfordGlove, s: Sample) -> Command:
        words = s.kept("glove.words", partial(glove.vocab_count, s.tokens_txt))
        return glove.cooccur(s.tokens_txt, words, s.out / "pairs", WINDOW)

    cooccur = writing("cooccur", "--window", WINDOW, "--with-stopwords")
    return [
        Job("cooccur", cooccur, "GloVe", partial(their_cooccur, stanford) if stanford else None),
        word2vec_job("skipgram", "0.025"),
        word2vec_job("cbow", "0.05"),
        Job("train glove", writing("train glove", *ONE_EPOCH)),
        Job("similar", lambda s: s.gpuidx("similar", s.vectors_bin, s.known_words()[0])),
        Job("eval", lambda s: s.gpuidx("eval", s.vectors_bin, "--analogies", s.known_txt)),
    ]


def train_fasttext(s: Sample, model: Path) -> Command:
    files: Command = ["-input", s.labelled_txt, "-output", model.with_suffix("")]
    # Its default of 2 million buckets would have it spend most of its time on writing them.
    settings: Command = ["-wordNgrams", 2, "-dim", 10, "-bucket", s.text_bytes // 10]
    return ["fasttext", "supervised", *files, *settings, "-thread", s.bench.threads]


def model_jobs() -> list[Job]:
    def train_opennlp(s: Sample) -> Command:
        opennlp = compile_opennlp_peer(s.bench)
        return [*opennlp, "train", s.events_txt, s.out / "model", 1, s.bench.threads]

    def train_maxent(s: Sample, *arguments: Argument) -> Command:
        return s.gpuidx("train", "maxent", *arguments, "-o", s.out / "model")

    return [
        Job(
            "train maxent, events",
            lambda s: train_maxent(s, s.events_txt, "--format", "events"),
            "OpenNLP",
            train_opennlp,
        ),
        Job(
            "train maxent, text",
            lambda s: train_maxent(s, s.documents_jsonl),
            "fastText",
            lambda s: train_fasttext(s, s.out / "model.bin"),
            SLOW_BYTES,
        ),
        Job(
            "classify",
            lambda s: s.gpuidx("classify", s.text_maxent, s.documents_jsonl),
            "fastText",
            lambda s: [
                *("fasttext", "predict-prob"),
                *(s.kept("fasttext.bin", partial(train_fasttext, s)), s.labelled_txt),
            ],
            SLOW_BYTES,
        ),
        Job(
            "train rnnlm",
            lambda s: writing("train rnnlm", "--valid", s.valid_txt, *ONE_EPOCH)(s),
            usual_bytes=LANGUAGE_BYTES,
        ),
        Job(
            "score",
            lambda s: s.gpuidx("score", s.language_model, s.documents_jsonl),
            usual_bytes=LANGUAGE_BYTES,
        ),
    ]


def command_jobs(stanford: StanfordGlove | None) -> list[Job]:
    return [*index_jobs(), *query_jobs(), *vector_jobs(stanford), *model_jobs()]
