"""Asks the program and the package what they offer, so that nothing new goes without a row."""

import dataclasses
import inspect
import re
from collections.abc import Iterator
from functools import cached_property

import gpuidx
from bench.workbench import Workbench

COMMAND_LIST = re.compile(r"^Commands:\n((?: .*\n)+)", re.MULTILINE)


def commands(bench: Workbench, *path: str) -> Iterator[str]:
    if listed := COMMAND_LIST.search(bench.ask(*path, "--help")):
        for name in re.findall(r"^  (\S+)", listed[1], re.MULTILINE):
            yield from commands(bench, *path, name)
    else:
        yield " ".join(path)


def calls() -> Iterator[str]:
    """Functions, constructors and methods, but not the making of a result or an exception."""
    for name in gpuidx.__all__:
        item = getattr(gpuidx, name)
        if not inspect.isclass(item):
            yield name
        elif not issubclass(item, tuple | BaseException):
            if not dataclasses.is_dataclass(item):
                yield name
            for member, value in vars(item).items():
                does_work = callable(value) or isinstance(value, property | cached_property)
                if does_work and not member.startswith("_"):
                    yield f"{name}.{member}"
