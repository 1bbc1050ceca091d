import gc
from collections import Counter

import numpy as np
import pytest
import scipy.sparse

import gpuidx


@pytest.fixture(scope="module")
def documents(records):
    """Each document's lines of terms, with None for a dropped token, made without gpuidx."""
    return [
        [
            [word if len(word) < 256 else None for word in line.split()]
            for line in record["text"].removesuffix(".").lower().split("\n")
            if line
        ]
        for record in records
    ]


def all_ids(batches):
    return np.concatenate(list(batches)).tolist()


@pytest.mark.parametrize("options", [{}, {"min_docs": 20, "with_stopwords": True}, {"max_size": 0}])
def test_document_term_matrix(options, documents, index):
    ids = index.vocab(**options).ids
    matrix = index.document_term_matrix(**options)
    assert matrix.shape == (len(documents), len(ids))
    for row, lines in enumerate(documents):
        counts = Counter(ids[term] for line in lines for term in line if term in ids)
        cells = slice(*matrix.indptr[row : row + 2])
        assert list(zip(matrix.indices[cells], matrix.data[cells], strict=True)) == sorted(
            counts.items()
        )


def test_a_given_vocabulary_numbers_the_words(index, records):
    words = ["sea", "absent", "the"]
    matrix = index.document_term_matrix(words)
    assert matrix.sum(axis=0).tolist() == [[count for count, _ in index.freq(words)]]
    assert (index.document_term_matrix({"the": 2, "sea": 0, "absent": 1}) != matrix).nnz == 0
    assert Counter(all_ids(index.tokens(vocabulary=words))) == {
        0: matrix[:, 0].sum(),
        2: matrix[:, 2].sum(),
    }
    assert index.document_ids() == [record["id"] for record in records]
    with pytest.raises(gpuidx.UsageError, match="twice"):
        index.document_term_matrix(["sea", "sea"])


def test_tokens_are_the_exported_ones(cli, index):
    terms = index.vocab(with_stopwords=True).terms
    batches = list(index.tokens(1000, with_stopwords=True))
    assert {(len(batch), batch.dtype.name) for batch in batches[:-1]} == {(1000, "int32")}
    assert [terms[i] for i in all_ids(batches)] == cli("export", index.path).split()


@pytest.mark.parametrize("shard", [(0, 1), (2, 3)])
def test_tokens_with_marks(shard, documents, index):
    ids = index.vocab(max_size=50).ids
    expected = []
    for lines in documents[shard[0] :: shard[1]]:
        for line in lines:
            expected += [ids.get(term, 50) for term in line] + [51]
        expected.append(-100)
    marks = {"unknown": 50, "line_end": 51, "document_end": -100}
    assert all_ids(index.tokens(777, max_size=50, shard=shard, **marks)) == expected


def test_cooccurrence(cli, index, tmp_path):
    path = tmp_path / "pairs.npz"
    flags = ["--window", 3, "--boundary", "document", "--min-count", 7]
    cli("cooccur", index.path, "-o", path, "--format", "npz", *flags)
    matrix = index.cooccurrence(window=3, boundary="document", min_count=7)
    assert matrix.shape == (len(index.vocab(min_count=7)),) * 2
    assert matrix.nnz > 0 and (matrix != scipy.sparse.load_npz(path)).nnz == 0


def test_words_with_no_neighbour_have_empty_rows(out):
    gpuidx.build(["lone", "lone", "lone", "b c", "b", "z"], out)
    matrix = gpuidx.Index(out).cooccurrence(min_count=1)
    assert matrix.toarray().tolist() == [[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]]


def test_arrays_are_not_copied_and_outlive_their_index(index):
    own = gpuidx.Index(index.path)
    data, batches = own.document_term_matrix().data, own.tokens()
    own.close()
    gc.collect()
    assert not data.flags.owndata
    assert data.sum() == len(all_ids(batches)) == index.vocab().counts.sum()


def test_refusals(index):
    with pytest.raises(MemoryError, match="--max-size"):
        gpuidx.Index(index.path, memory="64M").cooccurrence(window=500, boundary="document")
    for options in [{"batch_size": 0}, {"shard": (2, 2)}, {"unknown": 2**31}]:
        with pytest.raises(gpuidx.UsageError):
            index.tokens(**options)
    with pytest.raises(gpuidx.UsageError, match="--window"):
        index.cooccurrence(window=0)


def test_the_vocabulary_and_each_freq_are_the_texts(documents, index):
    terms = [[term for line in lines for term in line if term] for lines in documents]
    counts = Counter(term for document in terms for term in document)
    holding = Counter(term for document in terms for term in set(document))
    expected = sorted((-n, term.encode(), term, n, holding[term]) for term, n in counts.items())
    assert index.vocab(with_stopwords=True) == [row[2:] for row in expected]
    fresh = gpuidx.Index(index.path)  # which soon stops looking words up, and reads them all
    assert [fresh.freq(row[2]) for row in expected] == [row[3:] for row in expected]
    assert fresh.freq("absent") == (0, 0)


@pytest.mark.filterwarnings("error")
def test_words_that_are_not_spelled_as_terms_bring_a_warning(out):
    gpuidx.build(["Ice glaciers", "universities agreed agr"], out, stem="english")
    index = gpuidx.Index(out)
    with pytest.warns(gpuidx.QueryWarning, match=r"^2 of .*'glaciers' is \['glacier'\]"):
        index.document_term_matrix(iter(["glaciers", "Ice", "absent", "ice"]))
    with pytest.warns(gpuidx.QueryWarning, match="'Ice'"):
        index.tokens(vocabulary={"Ice": 0})
    assert index.tokenize("agre") == ["agr"]
    assert index.document_term_matrix([*index.vocab().terms, "Absent"]).sum() == 5
