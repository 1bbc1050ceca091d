import json
import random
import signal
import subprocess

import pytest

import gpuidx

# A shell's background job ignores SIGINT, and the tests of Ctrl-C would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

WORDS = ["the", "of", "Éclair", "don't", "ice", "sea", "level", "水", "x" * 300] + [
    f"w{i}" for i in range(3000)
]


def run_program(*arguments, stdin=None):
    program = gpuidx.prefix() / "bin/gpuidx"
    done = subprocess.run(
        [program, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def cli():
    """Runs the command line, and gives what it printed."""
    return run_program


@pytest.fixture(scope="session")
def cli_json():
    return lambda *arguments: json.loads(run_program(*arguments, "--json"))


@pytest.fixture(scope="session")
def records():
    """About 1.5 MB of documents, some with no term at all, whose words follow Zipf's law."""
    chance = random.Random(7)
    words = iter(chance.choices(WORDS, [1 / rank for rank in range(1, len(WORDS) + 1)], k=200_000))

    def line():
        return " ".join(next(words) for _ in range(chance.randrange(30)))

    texts = ("\n".join(line() for _ in range(chance.randrange(6))) + "." for _ in range(4000))
    return [{"id": f"d{i}", "text": text} for i, text in enumerate(texts)]


@pytest.fixture(scope="session")
def corpus(records, tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture(scope="session")
def index(corpus):
    """The command line's index of the corpus. Three threads make segments that interleave."""
    run_program("build", corpus, "-o", corpus.with_name("corpus.idx"), "--threads", 3)
    return gpuidx.Index(corpus.with_name("corpus.idx"))


@pytest.fixture
def out(tmp_path):
    """Where a new index can go."""
    return tmp_path / "new.idx"
