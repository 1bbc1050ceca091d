"""Answers from an index."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

import numpy as np

from gpuidx import _core
from gpuidx.errors import IncompleteIndexWarning, QueryWarning, UsageError
from gpuidx.options import CooccurrenceOptions, ResourceOptions, StrPath, VocabularyOptions
from gpuidx.progress import ShowProgress, listening
from gpuidx.results import Contrast, Frequency, Hit, Term, Vocabulary

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from scipy.sparse import csr_matrix
    from typing_extensions import Unpack

ROWS = 20
BATCH_SIZE = 65536


def to_scipy(parts: _core.Csr) -> csr_matrix:
    from scipy.sparse import csr_matrix  # which takes longer than most calls

    matrix = csr_matrix(*parts)
    matrix.has_canonical_format = True
    return matrix


def terms_of(vocabulary: Vocabulary | Iterable[str]) -> list[str]:
    if isinstance(vocabulary, Mapping):  # of ids, as scikit-learn's is
        if sorted(vocabulary.values()) != list(range(len(vocabulary))):
            raise UsageError("a vocabulary's ids must count from 0, each once")
        return sorted(vocabulary, key=vocabulary.__getitem__)
    if isinstance(vocabulary, str):
        return [vocabulary]
    return vocabulary.terms if isinstance(vocabulary, Vocabulary) else list(vocabulary)


def read_batches(reader: _core.TokenIds, size: int) -> Iterator[NDArray[np.int32]]:
    while filled := reader.read(batch := np.empty(size, np.int32)):
        yield batch[:filled]


class Index:
    """An index as of its latest commit when it was opened.

    Options: device, gpus, threads and memory, which bound each call. Threads may share an Index,
    and so may forked processes. A pickled one opens its folder anew.
    """

    def __init__(self, path: StrPath, **options: Unpack[ResourceOptions]) -> None:
        self.path = Path(path).absolute()
        self._options = options
        self._open: _core.Index | None = _core.Index(path, options)
        if not self._open.complete():
            warnings.warn(
                f"{path} is incomplete: its build is still running, or was interrupted and should "
                f"be run again. Answers cover the {len(self):,} documents committed so far.",
                IncompleteIndexWarning,
                stacklevel=2,
            )

    @property
    def _native(self) -> _core.Index:
        if self._open is None:
            raise UsageError(f"{self.path} has been closed")
        return self._open

    def close(self) -> None:
        """Let go of the index's files and memory, as also happens when it is collected."""
        self._open = None

    def __enter__(self) -> Index:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options), (self.path,)

    def __fspath__(self) -> str:
        return str(self.path)

    def __len__(self) -> int:
        """The number of documents."""
        return self._native.documents()

    def __repr__(self) -> str:
        return f"gpuidx.Index({str(self.path)!r})"

    def stats(self) -> dict[str, Any]:
        """The size, the settings and what became of each input, as `gpuidx stats --json` has."""
        return self._native.stats()

    def verify(self, *, progress: ShowProgress = None) -> list[str]:
        """Check every byte, and give a line for each fault: none for a sound index."""
        with listening(progress, "verifying") as listener:
            return self._native.verify(listener)

    def tokenize(self, text: str) -> list[str]:
        """The terms that this index makes of the text, with its stop words."""
        return self._native.tokenize(text)

    @overload
    def freq(self, query: str) -> Frequency: ...  # type: ignore[overload-overlap]
    @overload
    def freq(self, query: Iterable[str], *, progress: ShowProgress = None) -> list[Frequency]: ...
    def freq(
        self, query: str | Iterable[str], *, progress: ShowProgress = None
    ) -> Frequency | list[Frequency]:
        """Count a word or an exact phrase, or each of many, which can share one pass."""
        if isinstance(query, str):
            return tuple.__new__(
                Frequency, self._native.freq(query)
            )  # the quickest way to make one
        with listening(progress, "counting") as listener:
            return list(map(Frequency._make, self._native.freq_of_each(query, listener)))

    def top(
        self,
        n: int | None = ROWS,
        *,
        prefix: str = "",
        ngram: int = 1,
        with_stopwords: bool = False,
        progress: ShowProgress = None,
    ) -> list[Term]:
        """The `n` most frequent terms, or runs of `ngram` terms."""
        n = ROWS if n is None else n
        options = {"max_size": n, "ngram": ngram, "with_stopwords": with_stopwords}
        return list(self._ranked(prefix, options, progress))

    def vocab(
        self,
        *,
        prefix: str = "",
        progress: ShowProgress = None,
        **options: Unpack[VocabularyOptions],
    ) -> Vocabulary:
        """The terms by falling count. Options: min_count, min_docs, max_size, with_stopwords."""
        return self._ranked(prefix, options, progress)

    def _ranked(
        self, prefix: str, options: Mapping[str, object], progress: ShowProgress
    ) -> Vocabulary:
        with listening(progress, "ranking") as listener:
            terms, counts = self._native.vocab({"prefix": prefix, **options}, listener)
        return Vocabulary(terms, counts[:, 0], counts[:, 1])

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        k1: float | None = None,
        b: float | None = None,
        operators: bool = True,
        snippets: bool = False,
    ) -> list[Hit]:
        """The `k` best documents by BM25. With `operators`, +must, -not and "a phrase" work."""
        options = {"k": k, "k1": k1, "b": b, "operators": operators, "snippets": snippets}
        hits, caution = self._native.search(query, options)
        if caution:
            warnings.warn(caution, QueryWarning, stacklevel=2)
        return list(map(tuple.__new__, repeat(Hit), hits))

    def compare(
        self,
        other: Index | StrPath,
        n: int | None = ROWS,
        *,
        with_stopwords: bool = False,
        progress: ShowProgress = None,
    ) -> list[Contrast]:
        """The `n` terms that best tell this index from the other."""
        options = {"n": ROWS if n is None else n, "with_stopwords": with_stopwords}
        with listening(progress, "comparing") as listener:
            return list(map(Contrast._make, self._native.compare(opened(other), options, listener)))

    def export(
        self,
        path: StrPath,
        format: Literal["tokens", "ciff", "report"] = "tokens",
        *,
        progress: ShowProgress = None,
    ) -> None:
        """Write the file of `gpuidx export`, or the HTML page of `gpuidx report`."""
        with listening(progress, "writing") as listener:
            self._native.write(path, {"format": format}, listener)

    def document_ids(self, *, progress: ShowProgress = None) -> list[str]:
        """The documents' ids, in the order of the input and of document_term_matrix()."""
        with listening(progress, "reading") as listener:
            return self._native.document_ids(listener)

    def _terms_of(self, vocabulary: Vocabulary | Iterable[str] | None) -> list[str] | None:
        """They are never analyzed, since a stem's stem may be another word's."""
        if vocabulary is None:
            return None
        terms = terms_of(vocabulary)
        if words := self._native.unanalyzed(terms):
            shown = ", ".join(f"{word!r} is {self.tokenize(word)} here" for word in words[:3])
            warnings.warn(
                f"{len(words):,} of the vocabulary's words can match nothing, not being spelled as "
                f"this index's terms are: {shown}. Index.tokenize() gives a word's terms.",
                QueryWarning,
                stacklevel=3,
            )
        return terms

    def document_term_matrix(
        self,
        vocabulary: Vocabulary | Iterable[str] | None = None,
        *,
        progress: ShowProgress = None,
        **options: Unpack[VocabularyOptions],
    ) -> csr_matrix:
        """Each term's count in each document, as scikit-learn's CountVectorizer gives them.

        The columns are the terms of `vocabulary`, or else of vocab() with the same options.
        """
        chosen = {"vocabulary": self._terms_of(vocabulary), **options}
        with listening(progress, "counting") as listener:
            return to_scipy(self._native.document_terms(chosen, listener))

    def cooccurrence(
        self, *, progress: ShowProgress = None, **options: Unpack[CooccurrenceOptions]
    ) -> csr_matrix:
        """The symmetric matrix of `gpuidx cooccur`. Row and column i are term i of vocab().

        Options: window (15), weight, boundary, temp_dir, and those of vocab(), with a min_count
        of 5.
        """
        with listening(progress, "reading") as listener:
            return to_scipy(self._native.cooccurrence(options, listener))

    def tokens(
        self,
        batch_size: int | None = BATCH_SIZE,
        *,
        vocabulary: Vocabulary | Iterable[str] | None = None,
        unknown: int | None = None,
        line_end: int | None = None,
        document_end: int | None = None,
        shard: tuple[int, int] | None = None,
        **options: Unpack[VocabularyOptions],
    ) -> Iterator[NDArray[np.int32]]:
        """The whole text in order, as arrays of `batch_size` ids; the last may be shorter.

        An id is a term's place in `vocabulary`, or else in vocab() with the same options. Other
        tokens, and the ends of lines and documents, are left out unless they are given an id.
        A `shard` of (i, n) takes every n-th document, from the i-th.
        """
        batch_size = BATCH_SIZE if batch_size is None else batch_size
        if batch_size < 1:
            raise UsageError("batch_size must be 1 or more")
        ids = {"unknown": unknown, "line_end": line_end, "document_end": document_end}
        chosen = {"vocabulary": self._terms_of(vocabulary), "shard": shard, **ids, **options}
        return read_batches(self._native.tokens(chosen), batch_size)


def opened(index: Index | StrPath) -> _core.Index:
    """For the functions that take an index or its path."""
    return (index if isinstance(index, Index) else Index(index))._native
