import json
import sqlite3
import sys
from dataclasses import asdict
from pathlib import Path
from types import MappingProxyType
from uuid import UUID

import numpy as np
import pytest

import gpuidx

PARQUET = Path(__file__).parents[1] / "input/data/plain.parquet"


def contents(path):
    index = gpuidx.Index(path)
    return index.vocab(with_stopwords=True), [batch.tolist() for batch in index.tokens(line_end=-1)]


def texts_of(records):
    return [record["text"] for record in records]


@pytest.mark.parametrize(
    "make_inputs",
    [
        lambda corpus, records: corpus,
        lambda corpus, records: str(corpus),
        lambda corpus, records: [str(corpus)],
        lambda corpus, records: corpus.parent.glob("*.jsonl"),
        lambda corpus, records: records,
        lambda corpus, records: map(MappingProxyType, records),
        lambda corpus, records: texts_of(records),
        lambda corpus, records: (text.encode() for text in texts_of(records)),
    ],
)
def test_every_kind_of_input_gives_the_command_lines_index(
    make_inputs, corpus, records, index, out
):
    summary = gpuidx.build(make_inputs(corpus, records), out)
    assert summary.documents == summary.documents_added == len(records)
    assert contents(out) == contents(index)
    assert gpuidx.Index(out).verify() == []


def test_options_and_summary_are_the_command_lines(cli_json, corpus, out, tmp_path):
    theirs = tmp_path / "theirs.idx"
    flags = ["--stem", "english", "--keep-case", "--stopwords", "none", "--dedup", "--threads", 1]
    expected = cli_json("build", corpus, "-o", theirs, *flags, "--memory", "64M")
    summary = gpuidx.build(
        corpus,
        out,
        stem="english",
        keep_case=True,
        stopwords="none",
        dedup=True,
        threads=1,
        memory="64M",
    )
    del expected["milliseconds"], expected["serial_milliseconds"], expected["ranks"]
    assert asdict(summary).items() >= expected.items()
    assert gpuidx.Index(out).stats() == cli_json("stats", theirs)
    assert gpuidx.build(corpus, out).documents_added == 0


def test_fields_are_chosen_as_in_json_lines(out):
    rows = [
        {"content": "one", "_id": 7, "lang": "en"},
        {"text": "two", "url": "u", "metadata": {"language": "EN"}},
        {"text": "drei", "lang": "de"},
        {"text": None, "lang": "en"},
        {"text": float("nan")},
        {"text": "six", "lang": "fr"},
    ]
    summary = gpuidx.build(rows, out, lang="en,fr", name="rows")
    assert summary.skipped == {"empty": 2, "other_language": 1}
    assert gpuidx.Index(out).document_ids() == ["7", "u", "rows:6"]
    gpuidx.build([{"a": {"b": "nested"}, "n": "x"}], out, text_field="a.b", id_field="n")
    assert gpuidx.Index(out).search("nested")[0].id == "x"


def test_values_are_spelled_as_in_json_lines(out, tmp_path):
    ids = [["a"], {"a": 1}, True, np.True_, 2.5, np.int64(7), np.float32("nan"), np.array([1, 2])]
    rows = [{"id": value, "text": "x"} for value in ids]
    rows += [{"text": text} for text in (np.float32("nan"), False, np.array(12), np.float32(0.5))]
    rows += [{"text": ["a"], "content": "second"}]
    path = tmp_path / "rows.jsonl"
    path.write_text("\n".join(json.dumps(row, default=lambda v: v.tolist()) for row in rows))
    gpuidx.build(path, theirs := tmp_path / "theirs.idx")
    assert gpuidx.build(rows, out, name=str(path)).skipped == {"empty": 1}
    assert contents(out) == contents(theirs)
    assert gpuidx.Index(out).document_ids() == gpuidx.Index(theirs).document_ids()


def test_what_json_lacks(out):
    summary = gpuidx.build([np.float32("nan"), {"id": UUID(int=1), "text": "x"}], out)
    assert summary.skipped == {"empty": 1}
    assert gpuidx.Index(out).document_ids() == [str(UUID(int=1))]


@pytest.mark.parametrize(("mode", "paths"), [("r", None), ("rb", None), ("r", True)])
def test_paths_may_be_a_files_lines(mode, paths, corpus, records, out, tmp_path):
    (listing := tmp_path / "wet.paths").write_bytes(f"\ufeff{corpus}\r\n\r\n".encode())
    with listing.open(mode) as lines:
        assert gpuidx.build(lines, out, paths=paths).documents == len(records)


def test_each_call_gives_ids_of_its_own(out):
    for name in ["<documents>"] * 3 + ["notes"] * 2:
        gpuidx.build(["text"], out, name=name)
    names = ["<documents>", "<documents>#2", "<documents>#3", "notes", "notes#2"]
    assert gpuidx.Index(out).document_ids() == [f"{name}:1" for name in names]


def test_documents_are_always_added(out):
    gpuidx.build(["one two"], out)
    assert gpuidx.build(["one two", "two"], out).documents == 3


def test_a_lone_surrogate_separates_words_and_strings_do_not_grow(out):
    texts = ["é" * 100, "left\ud800right"]
    size = sys.getsizeof(texts[0])
    assert gpuidx.build(texts, out).repaired == {"invalid_utf8": 1}
    assert gpuidx.Index(out).freq("left right") == (1, 1)
    assert sys.getsizeof(texts[0]) == size


def test_a_large_document_is_indexed_or_refused_by_the_memory(out):
    texts = ["small", "word " * 8_000_000, "small"]
    with pytest.raises(gpuidx.FileError, match=r"document 2 .* raise --memory"):
        gpuidx.build(texts, out, memory="64M")
    gpuidx.build(texts, out)
    assert gpuidx.Index(out).freq("word") == (8_000_000, 1)


def test_the_iterator_runs_on_the_callers_thread(records, out):
    database = sqlite3.connect(":memory:")  # which refuses any other
    database.execute("create table pages (text)")
    database.executemany("insert into pages values (:text)", records)
    texts = (text for (text,) in database.execute("select text from pages"))
    assert gpuidx.build(texts, out, threads=3).documents == len(records)
    database.close()


def test_strings_that_name_files_can_be_texts(corpus, out):
    gpuidx.build([str(corpus)], out, paths=False)
    assert gpuidx.Index(out).freq("corpus.jsonl") == (1, 1)


def test_parquet(cli_json, out, tmp_path):
    if not any(gpuidx.prefix().resolve().parents[1].rglob("libgpuidx_parquet.so")):
        pytest.skip("built without Arrow")
    expected = cli_json("build", PARQUET, "-o", tmp_path / "theirs.idx")
    assert gpuidx.build(PARQUET, out).tokens == expected["tokens"] > 0


def test_shards_merge_into_the_whole(corpus, index, out, tmp_path):
    lines = corpus.read_text().splitlines(keepends=True)
    files = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    files[0].write_text("".join(lines[:1000]))
    files[1].write_text("".join(lines[1000:]))
    parts = [tmp_path / "0.idx", tmp_path / "1.idx"]
    for number, part in enumerate(parts):
        gpuidx.build(files, part, shard=(number, 2))
    gpuidx.merge(parts, out)
    assert contents(out) == contents(index)


def test_damage_is_a_warning_or_an_error(out, tmp_path):
    path = tmp_path / "cut.jsonl"
    path.write_text('{"text": "whole"}\n{"text": "cu')
    with pytest.raises(gpuidx.FileError, match="line 2"):
        gpuidx.build(path, out, on_error="fail")
    with pytest.warns(gpuidx.DamagedInputWarning, match="cut.jsonl: line 2"):
        assert gpuidx.build(path, out).damaged == 1


@pytest.mark.parametrize(
    ("inputs", "options", "error", "message"),
    [
        ("missing", {}, OSError, "missing: No such file"),
        (["crawl/mistyped.wet.gz"], {}, gpuidx.FileError, "No such file"),
        (["shards/0", "shards/1"], {}, gpuidx.FileError, "No such file"),
        (["data/year=2024/a.parquet"], {}, gpuidx.FileError, "No such file"),
        (["data/year=2024"], {}, gpuidx.FileError, "No such file"),
        (["my data/a (1).JSONL"], {}, gpuidx.FileError, "No such file .* paths=False"),
        (["données/a.jsonl"], {}, gpuidx.FileError, "No such file"),
        (["s3://bucket/a.wet.gz"], {}, gpuidx.FileError, "No such file"),
        (["s3://bucket/crawl"], {}, gpuidx.FileError, "No such file"),
        ([b"crawl/a.wet.gz\n"], {}, gpuidx.FileError, "No such file"),
        ([{"text": np.array(["a"] * 2000)}], {}, TypeError, r"in 'text' a .*ndarray"),
        ([".", "a text"], {}, gpuidx.FileError, "a text: .* paths=False"),
        ([], {}, gpuidx.FileError, "the input is empty"),
        ([["a", "list"]], {}, TypeError, "document 1 is a list"),
        ([{"text": ["a"]}], {}, TypeError, "document 1 has in 'text' a list"),
        ({"train": ["a"]}, {}, TypeError, "splits"),
        ([{"body": "a"}], {}, gpuidx.FileError, "keys found: body"),
        (iter(lambda: {"body": "endless"}, None), {}, gpuidx.FileError, "keys found: body"),
        (["a"], {"stem": "klingon"}, ValueError, "klingon"),
        (["a"], {"format": "warc"}, gpuidx.UsageError, "--format"),
        (["a"], {"tokenizer": "regex"}, gpuidx.UsageError, "'unicode', 'whitespace'"),
        (["a"], {"threads": 0}, gpuidx.UsageError, "threads"),
        (["a"], {"threads": -1}, gpuidx.UsageError, "threads"),
        (["a"], {"threads": "2"}, TypeError, "threads"),
        (["a"], {"memory": 1000}, gpuidx.UsageError, "64M"),
        (["a"], {"stemmer": "english"}, TypeError, "stemmer"),
    ],
)
def test_a_refusal_says_why_and_leaves_nothing(inputs, options, error, message, out):
    with pytest.raises(error, match=message):
        gpuidx.build(inputs, out, **options)
    assert not out.exists()
