"""The search engines, whose programs all take `freq INDEX WORD`."""

import sys

from bench.measure import Command
from bench.peers.lucene import compile_lucene_peer
from bench.workbench import ROOT, Workbench


def find_program(engine: str, bench: Workbench) -> Command:
    if engine == "gpuidx":
        return bench.gpuidx()
    if engine == "fts5":
        return [bench.programs / "fts5_peer"]
    if engine == "lucene":
        return compile_lucene_peer(bench)
    return [sys.executable, ROOT / "bench/peers/tantivy_peer.py"]
