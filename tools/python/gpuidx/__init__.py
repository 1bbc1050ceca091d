"""Index text on a GPU or the CPU, and get exact counts, matrices and word vectors from it.

>>> gpuidx.build("crawl/", "crawl.idx")
>>> index = gpuidx.Index("crawl.idx")
>>> index.freq("climate change")
>>> vectors = gpuidx.train("skipgram", index).to_gensim()
"""

from pathlib import Path

from gpuidx import _core
from gpuidx.building import BuildSummary, build, merge, tokenize
from gpuidx.classifier import Classifier, Labelled, MaxentSummary, Prediction, train_maxent
from gpuidx.errors import (
    DamagedInputWarning,
    DeviceError,
    Error,
    FileError,
    IncompleteIndexWarning,
    MemoryLimitError,
    QueryWarning,
    StorageError,
    TrainingError,
    UnknownWordError,
    UsageError,
)
from gpuidx.index import Index
from gpuidx.language import FileScores, LanguageModel, Score, train_rnnlm
from gpuidx.progress import Progress
from gpuidx.results import Contrast, Frequency, Hit, Term, Vocabulary
from gpuidx.vectors import Figure, Neighbour, Vectors, load_vectors, train

__version__: str = _core.version

__all__ = [
    "BuildSummary",
    "Classifier",
    "Contrast",
    "DamagedInputWarning",
    "DeviceError",
    "Error",
    "Figure",
    "FileError",
    "FileScores",
    "Frequency",
    "Hit",
    "IncompleteIndexWarning",
    "Index",
    "Labelled",
    "LanguageModel",
    "MaxentSummary",
    "MemoryLimitError",
    "Neighbour",
    "Prediction",
    "Progress",
    "QueryWarning",
    "Score",
    "StorageError",
    "Term",
    "TrainingError",
    "UnknownWordError",
    "UsageError",
    "Vectors",
    "Vocabulary",
    "build",
    "load_vectors",
    "merge",
    "prefix",
    "tokenize",
    "train",
    "train_maxent",
    "train_rnnlm",
]


def prefix() -> Path:
    """The folder with the program, the library and its headers, for CMAKE_PREFIX_PATH."""
    return Path(_core.__file__).parent
