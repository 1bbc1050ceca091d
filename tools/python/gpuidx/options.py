"""The keyword options that several calls share.

Each has the name, meaning and default of the command line's flag. None asks for the default.
"""

import os
from collections.abc import Iterable
from typing import Literal, TypeAlias, TypedDict

StrPath: TypeAlias = str | os.PathLike[str]


class ResourceOptions(TypedDict, total=False):
    device: Literal["auto", "cpu", "cuda"] | None
    gpus: Iterable[int] | None
    threads: int | None
    memory: int | str | None  # bytes, or such as "8G"


class AnalyzerOptions(TypedDict, total=False):
    tokenizer: Literal["unicode", "whitespace"] | None
    keep_case: bool
    stem: str | None
    stopwords: StrPath | None  # "english", "none" or a file


class RecordOptions(TypedDict, total=False):
    text_field: str | None
    id_field: str | None
    url_field: str | None
    encoding: str | None
    lang: str | Iterable[str] | None
    on_error: Literal["skip", "fail"] | None


class ReadOptions(RecordOptions, total=False):
    format: Literal["auto", "warc", "arc", "jsonl", "parquet", "html", "text", "lines"] | None


class VocabularyOptions(TypedDict, total=False):
    min_count: int | None
    min_docs: int | None
    max_size: int | None
    with_stopwords: bool


class CorpusOptions(VocabularyOptions, total=False):
    window: int | None
    boundary: Literal["line", "document"] | None
    temp_dir: StrPath | None


class CooccurrenceOptions(CorpusOptions, total=False):
    weight: Literal["harmonic", "flat"] | None
