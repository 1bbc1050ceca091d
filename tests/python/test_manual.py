"""Runs the commands and the Python that the manual shows, as it shows them."""

import gzip
import importlib.util
import os
import random
import re
import subprocess

import pytest
from pages import blocks_of

import gpuidx

TOPICS = [
    ["climate", "climate change", "glacier", "sea level", "ice", "warming", "the"],
    ["bread", "flour", "oven", "yeast", "salt", "loaf", "the"],
]

# tools/check runs these itself, and test_install.py tries pip.
INSTALLING = re.compile(r"^(tools/|pip ).*$", re.MULTILINE)


@pytest.fixture
def crawl(monkeypatch, tmp_path):
    """A working folder with crawl/*.warc.wet.gz, and the program on the PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(gpuidx.prefix() / "bin"), prepend=os.pathsep)
    (tmp_path / "crawl").mkdir()
    chance = random.Random(1)
    for page in range(200):
        text = " ".join(chance.choices(TOPICS[page % 2], k=500))
        record = (
            f"WARC/1.0\r\nWARC-Type: conversion\r\nWARC-Target-URI: https://example.com/{page}\r\n"
            "WARC-Identified-Content-Language: eng\r\nContent-Type: text/plain\r\n"
            f"Content-Length: {len(text)}\r\n\r\n{text}\r\n\r\n"
        )
        with gzip.open(f"crawl/{page // 100}.warc.wet.gz", "at", newline="") as file:
            file.write(record)


def run_page(page):
    """Gives the variables that its Python leaves. An example for a missing package is left out."""
    variables = {}
    for language, text in blocks_of(page):
        imported = re.findall(r"^(?:import|from) (\w+)", text, re.MULTILINE)
        if language == "sh":
            subprocess.run(["bash", "-eo", "pipefail", "-c", INSTALLING.sub("", text)], check=True)
        elif language == "python" and all(map(importlib.util.find_spec, imported)):
            exec(compile(text, page, "exec"), variables)
    return variables


def test_the_readme(crawl, capfd):
    index = run_page("README.md")["index"]
    count, documents = index.freq("climate change")
    assert documents == 100
    assert f"climate change\t{count}\t100\n" in capfd.readouterr().out


def test_the_walk_through(crawl):
    vectors = run_page("docs/walkthrough.md")["vectors"]
    assert vectors.most_similar("climate", topn=1)[0][0] in " ".join(TOPICS[0]).split()


def test_the_python_page(crawl):
    variables = run_page("docs/python.md")
    assert variables["notes"].shape == (11, variables["counts"].shape[1])
    assert variables["again"].words == variables["vectors"].words
