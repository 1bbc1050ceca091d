"""Text of one size, and the files that jobs need of it."""

import json
import random
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bench.corpus import Corpus
from bench.events import write_events
from bench.measure import Argument, Command, run
from bench.phrase_sample import draw_phrases
from bench.workbench import Workbench

QUERIES = 1000
TEXT_BYTES_AN_EVENT = 100
SEED = 1
MODEL_WORDS = 1000  # the same at each size, since a score takes time for every one

# Short trainings, since an epoch's time says as much as the time of ten.
ONE_EPOCH: Command = ["--epochs", 1]


def made(write: Callable[["Sample", Path], object]) -> property:
    """A file or folder, which is written when a job first asks for it, in whichever process."""

    def path_of(sample: "Sample") -> Path:
        path = sample.folder / write.__name__.replace("_", ".")
        if not path.exists():
            write(sample, path)
        return path

    return property(path_of)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8") as out:
        out.writelines(f"{line}\n" for line in lines)


def read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


@dataclass(frozen=True)
class Sample:
    bench: Workbench
    source: Corpus
    text_bytes: int

    @property
    def folder(self) -> Path:
        return self.bench.scratch / f"{self.source.name}-{self.text_bytes}"

    @property
    def out(self) -> Path:
        """A folder that is empty when a job starts."""
        return self.folder / "out"

    def gpuidx(self, *arguments: Argument) -> Command:
        return self.bench.gpuidx(*arguments, *self.bench.resources())

    def texts(self) -> list[str]:
        return [document["text"] for document in Corpus("", self.documents_jsonl).documents()]

    def write_documents(self, shuffled: Iterable[dict[str, str]]) -> None:
        """The first of the documents, each labelled by its length."""
        chosen, left = [], self.text_bytes
        for document in shuffled:
            text = document["text"].encode()[: min(left, self.text_bytes // 10)]
            chosen.append({"id": document["id"], "text": text.decode(errors="ignore")})
            if (left := left - len(text)) == 0:
                break
        else:
            raise SystemExit(f"{self.source.path} has under {self.text_bytes:,} bytes of text")
        median = statistics.median(len(document["text"]) for document in chosen)
        for number, document in enumerate(chosen):
            is_long = len(document["text"]) > median or number == 0
            document["label"] = "long" if is_long else "short"
        self.folder.mkdir()
        write_lines(self.documents_jsonl, (json.dumps(d, ensure_ascii=False) for d in chosen))

    @property
    def documents_jsonl(self) -> Path:
        return self.folder / "documents.jsonl"

    @made
    def lines_txt(self, path: Path) -> None:
        write_lines(path, self.texts())

    @made
    def index(self, path: Path) -> None:
        run(self.bench.build(path, self.documents_jsonl))

    @made
    def other_index(self, path: Path) -> None:
        """Of every second document, for merging and comparing."""
        half = self.folder / "half.jsonl"
        write_lines(half, read_lines(self.documents_jsonl)[::2])
        run(self.bench.build(path, half))

    @made
    def tokens_txt(self, path: Path) -> None:
        """What a peer that has no index starts from."""
        self.bench.ask("export", self.index, "--format", "tokens", "-o", path)

    @made
    def queries_txt(self, path: Path) -> None:
        """Pairs of adjacent words, which every engine tokenizes alike."""
        pairs = draw_phrases(self.bench, self.index, SEED, lambda _: 2)
        plain = (pair for pair in pairs if all(w.isascii() and w.isalpha() for w in pair))
        searchable = set(self.bench.ask("vocab", self.index).split())
        write_lines(path, map(" ".join, islice(filter(searchable.issuperset, plain), QUERIES)))

    @made
    def topics_tsv(self, path: Path) -> None:
        write_lines(path, (f"{n}\t{query}" for n, query in enumerate(self.queries())))

    def queries(self) -> list[str]:
        return read_lines(self.queries_txt)

    @made
    def vectors_bin(self, path: Path) -> None:
        run(self.gpuidx("train", "cbow", self.index, "-o", path, *ONE_EPOCH))

    @made
    def known_txt(self, path: Path) -> None:
        """Random words that have vectors, four to a line, as a file of analogies."""
        words = self.bench.ask("vocab", self.index, "--min-count", 5).split()[::3]
        chance = random.Random(SEED)
        write_lines(
            path, [": random", *(" ".join(chance.sample(words, 4)) for _ in range(QUERIES))]
        )

    def known_words(self) -> list[str]:
        return [line.split()[0] for line in read_lines(self.known_txt)[1:]]

    @made
    def valid_txt(self, path: Path) -> None:
        write_lines(path, self.queries()[:10])

    @made
    def language_model(self, path: Path) -> None:
        files: Command = ["--valid", self.valid_txt, "-o", path]
        run(
            self.gpuidx("train", "rnnlm", self.index, *files, *ONE_EPOCH, "--max-size", MODEL_WORDS)
        )

    @made
    def text_maxent(self, path: Path) -> None:
        run(self.gpuidx("train", "maxent", self.documents_jsonl, "-o", path))

    @made
    def labelled_txt(self, path: Path) -> None:
        """The documents as fastText reads them."""
        records = map(json.loads, read_lines(self.documents_jsonl))
        write_lines(path, (f"__label__{r['label']} {' '.join(r['text'].split())}" for r in records))

    @made
    def events_txt(self, path: Path) -> None:
        write_events(path, self.text_bytes // TEXT_BYTES_AN_EVENT, features=8, labels=2, seed=SEED)

    def kept(self, name: str, make: Callable[[Path], Command]) -> Path:
        """A peer's file or folder, which its command makes once."""
        path = self.folder / name
        if not path.exists():
            run(make(path))
        return path


def write_samples(samples: Iterable[Sample], source: Corpus) -> None:
    documents = list(source.documents())
    random.Random(SEED).shuffle(documents)
    for sample in samples:
        sample.write_documents(documents)
