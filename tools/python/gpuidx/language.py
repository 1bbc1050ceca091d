"""Recurrent language models."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, overload

from gpuidx import _core
from gpuidx.building import warn_of_damage
from gpuidx.index import Index, opened
from gpuidx.options import ReadOptions, ResourceOptions, StrPath
from gpuidx.progress import ShowProgress, listening
from gpuidx.records import as_utf8, is_text, require_list

if TYPE_CHECKING:
    from typing_extensions import Unpack

Text: TypeAlias = str | bytes | None


class ScoringOptions(ReadOptions, ResourceOptions, total=False):
    pass


class RnnlmOptions(ScoringOptions, total=False):
    cell: Literal["elman", "lstm"] | None
    hidden: int | None
    init: StrPath | None
    softmax: Literal["auto", "full", "sampled"] | None
    samples: int | None
    streams: int | None
    bptt: int | None
    dropout: float | None
    clip: float | None
    epochs: int | None
    lr: float | None
    seed: int | None
    min_count: int | None
    min_docs: int | None
    max_size: int | None
    checkpoint: StrPath | None
    checkpoint_every: float | None
    temp_dir: StrPath | None


class Score(NamedTuple):
    """How likely a text is. `tokens` counts its words and the end of each line."""

    perplexity: float
    tokens: int
    sentences: int
    unknown: int
    log_probability: float


class FileScores(NamedTuple):
    """Each document's id and score, in the order of the input, and the score of them all."""

    ids: list[str]
    scores: list[Score]
    total: Score


class LanguageModel:
    """A model from `train_rnnlm` or `gpuidx train rnnlm`. Any number of threads may use it."""

    def __init__(self, path: StrPath) -> None:
        self._native = _core.LanguageModel(path)
        self.path = Path(path).absolute()
        self.cell = "lstm" if self._native.is_lstm() else "elman"
        self.hidden = self._native.hidden()

    @cached_property
    def words(self) -> list[str]:
        """The terms that it knows, by falling count."""
        return self._native.terms()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        return f"<LanguageModel: {self.cell}, {self.hidden} units, {len(self.words):,} words>"

    @overload
    def score(  # type: ignore[overload-overlap]
        self, texts: Text, *, progress: ShowProgress = None, **options: Unpack[ResourceOptions]
    ) -> Score: ...
    @overload
    def score(
        self,
        texts: Iterable[Text],
        *,
        progress: ShowProgress = None,
        **options: Unpack[ResourceOptions],
    ) -> list[Score]: ...
    def score(
        self, texts: Any, *, progress: ShowProgress = None, **options: Unpack[ResourceOptions]
    ) -> Score | list[Score]:
        """The score of a text, or of each of several, which is much faster than one at a time.

        Each line is a sentence, and None or NaN is empty. Options: device, gpus, threads, memory.
        """
        if is_text(texts):
            return self.score([texts], progress=progress, **options)[0]
        require_list(texts, "texts")
        with listening(progress, "scoring") as listener:
            rows = self._native.score_texts(map(as_utf8, texts), options, listener)
        return list(map(Score._make, rows))

    def score_files(
        self,
        inputs: StrPath | Iterable[StrPath],
        *,
        progress: ShowProgress = None,
        **options: Unpack[ScoringOptions],
    ) -> FileScores:
        """Score the documents of files and folders, as `gpuidx score` does.

        Options: format, text_field, id_field, url_field, encoding, lang, on_error; device, gpus,
        threads, memory.
        """
        with listening(progress, "scoring") as listener:
            ids, scores, total, damage = self._native.score_paths(inputs, options, listener)
        warn_of_damage(damage)
        return FileScores(ids, list(map(Score._make, scores)), Score._make(total))


def train_rnnlm(
    index: Index | StrPath,
    output: StrPath,
    *,
    valid: StrPath,
    progress: ShowProgress = None,
    **options: Unpack[RnnlmOptions],
) -> LanguageModel:
    """Train a language model on an index, write it to `output`, and open it.

    `valid` is a file of held-out text, which steers the learning rate and picks the best epoch.

    Options: cell, hidden, init, softmax, samples, streams, bptt, dropout, clip, epochs, lr, seed;
    min_count (2), min_docs, max_size (50,000); temp_dir, device, gpus, threads, memory; and those
    of `score_files` for reading `valid`.

    The state is saved every `checkpoint_every` seconds, and the same call resumes from it.
    """
    with listening(progress, "reading") as listener:
        files = {"output": output, "valid": valid}
        damage = _core.train_rnnlm(opened(index), {**files, **options}, listener)
    warn_of_damage(damage)
    return LanguageModel(output)
