"""What gpuidx raises and warns of.

Messages name options as the command line spells them: --min-count is min_count here.
"""


class Error(Exception):
    """The base of gpuidx's exceptions."""


class UsageError(Error, ValueError):
    """The request itself is wrong: a value out of range, or options that cannot go together."""


class FileError(Error, OSError):
    """A file cannot be read or written as asked."""


class StorageError(FileError):
    """An index is missing or damaged, or another build is writing it."""


class MemoryLimitError(Error, MemoryError):
    """The job cannot be done within `memory`. The message says what would fit."""


class TrainingError(Error, RuntimeError):
    """No usable model can come of this input and these settings."""


class DeviceError(Error, RuntimeError):
    """A GPU was demanded, and is missing or unfit."""


class UnknownWordError(Error, KeyError):
    """A word has no vector."""


class DamagedInputWarning(UserWarning):
    """Text was lost to damaged input, and the rest was read."""


class IncompleteIndexWarning(UserWarning):
    """An index's build is still running, or was interrupted."""


class QueryWarning(UserWarning):
    """A query cannot mean what it says, as when it requires a stop word."""
