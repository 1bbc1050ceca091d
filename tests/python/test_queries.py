import shutil

import pytest

import gpuidx


def rows(tsv):
    fields = (line.split("\t") for line in tsv.splitlines())
    return [(term, int(count), int(documents)) for term, count, documents in fields]


def test_freq(cli, index):
    queries = ["ÉCLAIR", "the", "sea level", "the of the", "absent", "", "don’t", "x" * 300]
    expected = [row[1:] for row in rows(cli("freq", index.path, *queries))]
    assert index.freq(queries) == [index.freq(query) for query in queries] == expected
    assert index.freq("ice").count > index.freq("ice").documents > 0


def test_top(cli, index):
    assert index.top() == rows(cli("top", index.path))
    assert index.top(5, prefix="W1") == rows(cli("top", index.path, "-n", 5, "--prefix", "W1"))
    expected = rows(cli("top", index.path, "--ngram", 2, "--with-stopwords"))
    assert index.top(ngram=2, with_stopwords=True) == expected


def test_vocab(cli, index):
    assert index.vocab() == rows(cli("vocab", index.path))
    expected = rows(cli("vocab", index.path, "--min-count", 9, "--min-docs", 9, "--max-size", 900))
    vocabulary = index.vocab(min_count=9, min_docs=9, max_size=900)
    assert (
        list(zip(vocabulary.terms, vocabulary.counts, vocabulary.documents, strict=True))
        == expected
    )
    assert vocabulary[vocabulary.ids["ice"]] == ("ice", *index.freq("ice"))
    assert vocabulary[-2:] == expected[-2:]
    assert "ice" in vocabulary and "the" not in vocabulary
    assert index.vocab(min_count=10**12) == []


def test_search(cli_json, index):
    query = '+w5 "sea level" -w7'
    expected = cli_json("search", index.path, query, "-k", 7, "--k1", 2, "--b", 0.3, "--snippets")
    assert len(expected) == 7
    assert index.search(query, 7, k1=2, b=0.3, snippets=True) == [
        (hit["id"], pytest.approx(hit["score"]), hit["snippet"]) for hit in expected
    ]
    assert index.search('-w5 "w7', operators=False) == index.search("w5 w7")
    with pytest.raises(gpuidx.UsageError):
        index.search('"open')
    with pytest.warns(gpuidx.QueryWarning):
        assert index.search("the") == []


def test_stats_and_tokenize(cli, cli_json, index):
    assert index.stats() == cli_json("stats", index.path)
    text = "The Cats’ cafés, İstanbul 3.14"
    assert index.tokenize(text) == cli("tokenize", "--index", index.path, stdin=text).split()
    assert (
        gpuidx.tokenize(text, stem="english")
        == cli("tokenize", "--stem", "english", stdin=text).split()
    )


def test_compare(cli_json, index, out):
    gpuidx.build(["ice ice ice cream", "sea"], out)
    expected = cli_json("compare", index.path, out, "-n", 5)
    assert [row._asdict() for row in index.compare(gpuidx.Index(out), 5)] == [
        pytest.approx({key: row[key] for key in gpuidx.Contrast._fields}) for row in expected
    ]


@pytest.mark.parametrize("kind", ["tokens", "ciff", "report"])
def test_export(kind, cli, index, tmp_path):
    command = ["report"] if kind == "report" else ["export", "--format", kind]
    cli(*command, index.path, "-o", tmp_path / "theirs")
    index.export(tmp_path / "ours", kind)
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()


def test_verify_finds_damage(index, out):
    shutil.copytree(index.path, out)
    largest = max(out.glob("*.sst"), key=lambda path: path.stat().st_size)
    data = bytearray(largest.read_bytes())
    data[len(data) // 2] ^= 1
    largest.write_bytes(data)
    assert any(largest.name in fault for fault in gpuidx.Index(out).verify())


def test_an_index_outlives_a_change_of_folder_but_not_close(index, monkeypatch, tmp_path):
    monkeypatch.chdir(index.path.parent)
    with gpuidx.Index(index.path.name) as relative:
        monkeypatch.chdir(tmp_path)
        assert relative.search("ice") == index.search("ice")
    with pytest.raises(ValueError, match="closed"):
        relative.top()


def test_refusals(out):
    with pytest.raises(gpuidx.StorageError, match="no such index"):
        gpuidx.Index(out)
    gpuidx.build(["sea level"], out, counts_only=True)
    index = gpuidx.Index(out)
    calls = [index.tokens, index.document_ids, index.document_term_matrix, index.cooccurrence]
    for call in [*calls, lambda: index.freq("sea level"), lambda: index.search("sea")]:
        with pytest.raises(gpuidx.FileError, match="counts-only"):
            call()
    with pytest.raises(TypeError, match="expected a str, not int"):
        index.freq([1])
    assert index.freq("sea") == (1, 1)


def test_none_asks_for_the_default_and_a_path_for_its_index(index, out):
    gpuidx.build(["ice ice sea"], out)
    assert index.top(None) == index.top(20)
    assert index.compare(str(out), None) == index.compare(gpuidx.Index(out), 20) != []
    assert len(next(index.tokens(None))) == 65536
