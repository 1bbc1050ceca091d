"""Making indexes."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

from gpuidx import _core
from gpuidx.errors import DamagedInputWarning, FileError
from gpuidx.options import AnalyzerOptions, ReadOptions, ResourceOptions, StrPath
from gpuidx.progress import ShowProgress, listening
from gpuidx.records import as_label

if TYPE_CHECKING:
    from typing_extensions import Unpack

Document: TypeAlias = str | bytes | Mapping[str, Any] | None

# Taken for a path even if it is missing, so that a mistyped one is not indexed as a text.
LIKE_A_PATH = re.compile(
    r".*\.(arc|bz2|[ct]sv|gz|gzip|x?html?|json|jsonl|jsonlines|md|ndjson|parquet|rst|tar|text|tgz"
    r"|txt|warc|wat|wet|xz|zstd?)|\w+://\S*|[\w.*~=+@-]*/[\w.*~=+@/-]*",
    re.IGNORECASE,
)
LONGEST_PATH = 4096
BLANK_LINES = ("\n", "\r\n", b"\n", b"\r\n")


class BuildOptions(ReadOptions, AnalyzerOptions, ResourceOptions, total=False):
    counts_only: bool
    dedup: bool
    keep_if: tuple[StrPath, str | int] | str | None  # a Classifier or its path, and a label
    min_probability: float | None
    shard: tuple[int, int] | None
    commit_every: float | None


@dataclass(frozen=True)
class BuildSummary:
    """What a build did. The fields are those of `gpuidx build --json`."""

    documents: int
    tokens: int
    documents_added: int
    text_bytes_added: int
    files: int
    read: int
    indexed: int
    skipped: dict[str, int]
    repaired: dict[str, int]
    damaged: int
    damage: list[str]
    device: str
    threads: int


def as_listed(item: Any) -> Any:
    """A line of a list of paths, without its ending or a byte order mark."""
    if not isinstance(item, str | bytes):
        return item
    path = item.decode(errors="surrogateescape") if isinstance(item, bytes) else item
    return path if os.path.lexists(path) else path.removeprefix("\ufeff").strip()


def is_path(item: object) -> bool:
    if isinstance(item, str | bytes) and len(item) < LONGEST_PATH:
        path = as_listed(item)
        return bool(os.path.lexists(path) or LIKE_A_PATH.fullmatch(path))
    return isinstance(item, os.PathLike)


def sort_out(inputs: Any, paths: bool | None) -> tuple[Iterable[Any], bool]:
    """The inputs as an iterable, and whether they are paths, which the first of them shows."""
    if isinstance(inputs, str | bytes | os.PathLike):
        return [inputs], paths is not False
    if isinstance(inputs, Mapping) or hasattr(inputs, "columns"):
        raise TypeError(
            f"a {type(inputs).__name__} is not an iterable of documents; give one of its columns "
            "or splits, or its rows as dicts"
        )
    if paths is not None:
        return listed(inputs) if paths else inputs, paths
    items = iter(inputs)
    first = list(islice(items, 1))
    if any(map(is_path, first)):
        return existing(listed(chain(first, items)), first[0]), True
    return chain(first, items), False


def listed(lines: Iterable[Any]) -> Iterator[Any]:
    return (as_listed(line) for line in lines if line not in BLANK_LINES)


def existing(paths: Iterable[Any], first: object) -> Iterator[Any]:
    for path in paths:
        if isinstance(path, str) and path != "-" and not os.path.lexists(path):
            raise FileError(
                f"{path[:200]}: No such file or directory. The inputs were taken for paths, as "
                f"the first is {first!r}; if they are texts, say paths=False"
            )
        yield path


def warn_of_damage(damage: list[str]) -> None:
    """For a public function to call; the warning names its caller."""
    if damage:
        message = "\n  ".join(["text was lost to damaged input:", *damage[:20]])
        warnings.warn(message, DamagedInputWarning, stacklevel=3)


def build(
    inputs: StrPath | Iterable[StrPath] | Iterable[Document],
    index: StrPath,
    *,
    paths: bool | None = None,
    name: str = "<documents>",
    progress: ShowProgress = None,
    **options: Unpack[BuildOptions],
) -> BuildSummary:
    """Index files and folders, or documents, into the folder `index`, which is made or added to.

    A document is a text, or a dict with the fields of a JSON Lines record, as a Hugging Face
    dataset's rows are. Strings are paths if the first one exists or looks like a file's name;
    `paths` settles that instead. A file that the index holds is skipped, but documents are always
    added. One with no id or URL is known as `name`:N, counting from 1; the next call with
    that name makes `name`#2:N.

    Options: format, text_field, id_field, url_field, encoding, lang, on_error; tokenizer,
    keep_case, stem, stopwords; keep_if, min_probability; counts_only, dedup, shard, commit_every;
    device, gpus, threads, memory.

    After an exception or Ctrl-C the index is at its last commit, and the same call goes on from it.
    """
    items, are_paths = sort_out(inputs, paths)
    match options.get("keep_if"):
        case (model, label):
            options["keep_if"] = (model, as_label(label))
    with listening(progress, "starting") as listener:
        if are_paths:
            fields = _core.build_paths(items, index, options, listener)
        else:
            fields = _core.build_documents(items, name, index, options, listener)
    warn_of_damage(fields["damage"])
    return BuildSummary(**fields)


def merge(
    indexes: Iterable[StrPath],
    output: StrPath,
    *,
    progress: ShowProgress = None,
    **options: Unpack[ResourceOptions],
) -> None:
    """Add whole indexes to `output`, which is made if need be. They stay as they are."""
    with listening(progress, "merging") as listener:
        _core.merge(indexes, output, options, listener)


def tokenize(text: str, **options: Unpack[AnalyzerOptions]) -> list[str]:
    """The text's terms, with its stop words. Options: tokenizer, keep_case, stem, stopwords."""
    return _core.tokenize(text, options)
