"""The maximum entropy classifier."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, overload

import numpy as np

from gpuidx import _core
from gpuidx.building import Document, sort_out, warn_of_damage
from gpuidx.errors import UsageError
from gpuidx.options import AnalyzerOptions, RecordOptions, ResourceOptions, StrPath
from gpuidx.progress import ShowProgress, listening
from gpuidx.records import as_label, as_name, as_utf8, is_text, require_list

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from typing_extensions import Unpack

# A text; or an event, as its features' names or as a value for each.
Example: TypeAlias = str | bytes | Iterable[str] | Mapping[str, float] | None

EXAMPLES_AT_ONCE = 4096
WORD = re.compile(r"\S+", re.ASCII)


class ClassifyOptions(RecordOptions, ResourceOptions, total=False):
    format: str | None  # "events", "real-events", "doccat", or one that build() takes


class MaxentOptions(ClassifyOptions, AnalyzerOptions, total=False):
    label_field: str | None
    iterations: int | None
    cutoff: int | None
    tolerance: float | None
    sigma: float | None
    momentum: bool | None
    ngrams: int | None
    weighting: Literal["presence", "count"] | None


class Prediction(NamedTuple):
    """The likeliest label, and its probability."""

    label: str
    probability: float


class Labelled(NamedTuple):
    """A row of `gpuidx classify --json`."""

    id: str
    label: str
    probability: float


@dataclass(frozen=True)
class MaxentSummary:
    """What training did. The fields are those of `gpuidx train maxent --json`."""

    examples: int
    labels: int
    features: int
    iterations: int
    converged: bool
    log_likelihood: float
    accuracy: float
    read: int
    indexed: int
    skipped: dict[str, int]
    repaired: dict[str, int]
    damaged: int
    damage: list[str]
    threads: int


def as_words(names: list[str]) -> str:
    line = " ".join(names)
    if WORD.findall(line) != names:
        raise UsageError(f"an event's label and features must each be one word: {names!r}")
    return line


def features_of(event: Any, has_values: bool) -> str:
    """As a line of an event file has them."""
    if is_text(event):
        return as_name(event)
    if not isinstance(event, Mapping):
        return as_words([f"{name}=1" for name in event] if has_values else list(event))
    if not has_values:
        raise UsageError("features have values only if the training events' did")
    return as_words([f"{name}={float(value)!r}" for name, value in event.items()])


class Classifier:
    """A model from train_maxent() or `gpuidx train maxent`. Options: threads, memory.

    A pickled one opens its file anew.
    """

    def __init__(self, path: StrPath, **options: Unpack[ResourceOptions]) -> None:
        self._native = _core.Maxent(path, options)
        self._options = options
        self.path = Path(path).absolute()
        self.labels: list[str] = self._native.labels()
        self.training: MaxentSummary | None = None  # set by train_maxent()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), **self._options), (self.path,), {"training": self.training}

    def __repr__(self) -> str:
        return f"<Classifier of {len(self.labels):,} labels, from {self.labels[:5]}>"

    def __fspath__(self) -> str:
        return str(self.path)

    def probabilities(self, examples: Iterable[Example]) -> NDArray[np.float64]:
        """A row for each example, and a column for each of `labels`."""
        require_list(examples, "examples")
        encoded = self._encoded(examples)
        parts = [self._native.probabilities(tuple(islice(encoded, EXAMPLES_AT_ONCE)))]
        while len(parts[-1]) == EXAMPLES_AT_ONCE:
            parts.append(self._native.probabilities(tuple(islice(encoded, EXAMPLES_AT_ONCE))))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    @overload
    def classify(self, examples: str | bytes | None) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def classify(self, examples: Iterable[Example]) -> list[Prediction]: ...
    def classify(self, examples: Any) -> Prediction | list[Prediction]:
        """Label one text, or each of several texts or events. Strings are never paths here."""
        if is_text(examples):
            return self.classify([examples])[0]
        rows = self.probabilities(examples)
        best = map(self.labels.__getitem__, rows.argmax(axis=1).tolist())
        return list(map(Prediction, best, rows.max(axis=1).tolist()))

    def classify_files(
        self,
        paths: StrPath | Iterable[StrPath],
        *,
        label: str | int | None = None,
        progress: ShowProgress = None,
        **options: Unpack[ClassifyOptions],
    ) -> list[Labelled]:
        """Label what build() would read, or events. With `label`, give that one's probability.

        Options: format, text_field, id_field, url_field, encoding, lang, on_error; threads, memory.
        """
        chosen = {"label": None if label is None else as_label(label), **options}
        with listening(progress, "reading") as listener:
            ids, labels, probabilities, damage = self._native.classify_paths(
                paths, chosen, listener
            )
        warn_of_damage(damage)
        return list(map(Labelled, ids, map(self.labels.__getitem__, labels), probabilities))

    def _encoded(self, examples: Iterable[Example]) -> Iterator[bytes]:
        takes_text, has_values = self._native.takes_text(), self._native.has_values()
        for example in examples:
            if is_text(example):
                yield as_utf8(example)
            elif takes_text:
                raise TypeError(f"this model labels texts, not a {type(example).__name__}")
            else:
                yield as_utf8(features_of(example, has_values))


def event_line(event: object, label: object, has_values: bool) -> str:
    """One with no label is empty, and so is skipped."""
    name = as_label(label)
    return name and f"{as_words([name])} {features_of(event, has_values)}"


def with_labels(
    examples: Iterable[Any], labels: Iterable[object], options: MaxentOptions
) -> Iterator[Document]:
    """As records or lines of events, which the first example shows. Sets the format to match."""
    items = iter(examples)
    first = list(islice(items, 1))
    pairs = zip(chain(first, items), labels, strict=True)
    if first and not is_text(first[0]) and not options.get("format"):
        options["format"] = "real-events" if isinstance(first[0], Mapping) else "events"
    if options.get("format") not in ("events", "real-events"):
        return ({"text": text, "label": label} for text, label in pairs)
    has_values = options["format"] == "real-events"
    return (event_line(event, label, has_values) for event, label in pairs)


def train_maxent(
    examples: StrPath | Iterable[StrPath] | Iterable[Document] | Iterable[Example],
    output: StrPath,
    *,
    labels: Iterable[object] | None = None,
    paths: bool | None = None,
    progress: ShowProgress = None,
    **options: Unpack[MaxentOptions],
) -> Classifier:
    """Train a classifier, write it to `output`, and return it.

    The examples are files, or dicts with a text and a label, told apart as by build(). With
    `labels` they are texts, or events: lists of features, or dicts of their values.

    Options: format, label_field, text_field, encoding, lang, on_error; iterations, cutoff,
    tolerance, sigma, momentum; ngrams, weighting, tokenizer, keep_case, stem, stopwords; threads,
    memory.
    """
    items, are_paths = sort_out(examples, paths if labels is None else False)
    if labels is not None:
        if options.get("format") == "doccat":
            raise UsageError("a doccat line holds its own label; leave out format or labels")
        items = with_labels(items, labels, options)
    with listening(progress, "reading") as listener:
        train = _core.maxent_of_paths if are_paths else _core.maxent_of_examples
        fields = train(items, output, options, listener)
    warn_of_damage(fields["damage"])
    model = Classifier(output, threads=options.get("threads"), memory=options.get("memory"))
    model.training = MaxentSummary(**fields)
    return model
