"""Word vectors."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from gpuidx import _core
from gpuidx.errors import UnknownWordError, UsageError
from gpuidx.index import Index, opened
from gpuidx.options import CooccurrenceOptions, ResourceOptions, StrPath
from gpuidx.progress import ShowProgress, listening

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from numpy.typing import ArrayLike, DTypeLike, NDArray
    from typing_extensions import Unpack

TRAINERS = {"skipgram": _core.train_skipgram, "cbow": _core.train_cbow, "glove": _core.train_glove}
NEIGHBOURS = 10


class TrainingOptions(CooccurrenceOptions, ResourceOptions, total=False):
    dim: int | None
    epochs: int | None
    lr: float | None
    seed: int | None
    output: StrPath | None
    checkpoint: StrPath | None
    checkpoint_every: float | None
    negative: int | None
    sample: float | None
    x_max: float | None
    alpha: float | None


class Neighbour(NamedTuple):
    """A word, and its cosine with what was asked for."""

    word: str
    similarity: float


class Figure(NamedTuple):
    """A row of `gpuidx eval`."""

    test: str
    measure: str
    value: float
    used: int
    total: int


class Vectors:
    """Words with their vectors. `vectors[word]` is a row of `vectors.array`."""

    def __init__(self, words: Iterable[str], array: ArrayLike) -> None:
        self._native = _core.Vectors(words, np.ascontiguousarray(array, np.float32))

    @classmethod
    def _of(cls, native: _core.Vectors) -> Vectors:
        vectors = cls.__new__(cls)
        vectors._native = native
        return vectors

    @cached_property
    def words(self) -> list[str]:
        """In the order of the rows."""
        return self._native.words()

    @cached_property
    def array(self) -> NDArray[np.float32]:
        """A row a word. It is read-only, being the library's own memory."""
        return self._native.values()

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: object) -> bool:
        return isinstance(word, str) and self._native.find(word) is not None

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        if (row := self._native.find(word)) is None:
            raise UnknownWordError(word)
        return self.array[row, :]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.array, dtype) if copy else np.asarray(self.array, dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.words, self.array)

    def __repr__(self) -> str:
        return f"<Vectors of {len(self):,} words and dimension {self.array.shape[1]}>"

    def to_gensim(self) -> KeyedVectors:
        """A copy as gensim's KeyedVectors."""
        from gensim.models import KeyedVectors

        keyed = KeyedVectors(self.array.shape[1])
        keyed.index_to_key = list(self.words)
        keyed.key_to_index = {word: row for row, word in enumerate(self.words)}
        keyed.vectors = self.array.copy()
        # As when gensim loads a file with no counts, these only give the words' order.
        keyed.expandos["count"] = np.arange(len(self), 0, -1)
        return keyed

    def save(self, path: StrPath) -> None:
        """Write word2vec's binary format if the name ends in .bin, else its text format."""
        self._native.save(path)

    def similar(
        self,
        words: str | Iterable[str],
        k: int | None = NEIGHBOURS,
        *,
        minus: str | Iterable[str] = (),
    ) -> list[Neighbour]:
        """The `k` other words nearest to the sum of `words`, less those in `minus`."""
        options = {"minus": minus, "k": NEIGHBOURS if k is None else k}
        return list(map(Neighbour._make, self._native.similar(words, options)))

    def evaluate(
        self,
        *,
        pairs: StrPath | Iterable[StrPath] = (),
        analogies: StrPath | Iterable[StrPath] = (),
        sections: bool = False,
        keep_case: bool = False,
        max_size: int | None = None,
    ) -> list[Figure]:
        """Score the vectors on files of rated pairs and of analogies, as `gpuidx eval` does."""
        tests = {"pairs": pairs, "analogies": analogies}
        options = {"sections": sections, "keep_case": keep_case, "max_size": max_size}
        return list(map(Figure._make, self._native.evaluate({**tests, **options})))


def train(
    model: Literal["skipgram", "cbow", "glove"],
    index: Index | StrPath,
    *,
    progress: ShowProgress = None,
    **options: Unpack[TrainingOptions],
) -> Vectors:
    """Train word vectors on an index.

    Options: dim, epochs, lr, seed, window, boundary, temp_dir; min_count (5), min_docs, max_size,
    with_stopwords; device, gpus, threads, memory. word2vec also takes negative and sample, and
    GloVe weight, x_max and alpha.

    With `output` the vectors are also written there. With that or `checkpoint`, the state is saved
    every `checkpoint_every` seconds, and the same call resumes from it.
    """
    if model not in TRAINERS:
        raise UsageError(f"the model must be one of {list(TRAINERS)}, not {model!r}")
    with listening(progress, "reading") as listener:
        return Vectors._of(TRAINERS[model](opened(index), options, listener))


def load_vectors(
    path: StrPath,
    *,
    max_size: int | None = None,
    progress: ShowProgress = None,
    **options: Unpack[ResourceOptions],
) -> Vectors:
    """Read the first `max_size` vectors of a file from gpuidx, word2vec, GloVe or fastText."""
    with listening(progress, "reading") as listener:
        return Vectors._of(_core.load_vectors(path, {"max_size": max_size, **options}, listener))
