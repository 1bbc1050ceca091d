"""What an index answers with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, overload

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Frequency(NamedTuple):
    """How often a word or phrase occurs, and in how many documents."""

    count: int  # type: ignore[assignment]  # it hides tuple.count
    documents: int


class Term(NamedTuple):
    """A term or n-gram, how often it occurs, and in how many documents."""

    term: str
    count: int  # type: ignore[assignment]
    documents: int


class Hit(NamedTuple):
    """A document that a search found. The snippet is empty unless it was asked for."""

    id: str
    score: float
    snippet: str


class Contrast(NamedTuple):
    """How a term's use differs between two indexes. Positive means more in the first."""

    term: str
    z: float
    log_odds: float
    count_a: int
    count_b: int


@dataclass(eq=False, repr=False)
class Vocabulary(Sequence[Term]):
    """Terms by falling count, then by their bytes. A term's id is its place, from 0.

    It is a sequence of Terms, and has their three columns as a list and two NumPy arrays.
    """

    terms: list[str]
    counts: NDArray[np.int64]
    documents: NDArray[np.int64]

    @cached_property
    def ids(self) -> dict[str, int]:
        """Each term's id."""
        return {term: place for place, term in enumerate(self.terms)}

    def __len__(self) -> int:
        return len(self.terms)

    @overload
    def __getitem__(self, place: int) -> Term: ...
    @overload
    def __getitem__(self, place: slice) -> Vocabulary: ...
    def __getitem__(self, place: int | slice) -> Term | Vocabulary:
        if isinstance(place, slice):
            return Vocabulary(self.terms[place], self.counts[place], self.documents[place])
        return Term(self.terms[place], int(self.counts[place]), int(self.documents[place]))

    def __iter__(self) -> Iterator[Term]:
        return map(Term, self.terms, self.counts.tolist(), self.documents.tolist())

    def __contains__(self, term: object) -> bool:
        return term in self.ids if isinstance(term, str) else super().__contains__(term)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} terms, from {self.terms[:5]}>"
