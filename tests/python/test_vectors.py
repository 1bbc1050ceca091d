import pickle

import numpy as np
import pytest

import gpuidx


@pytest.fixture(scope="module")
def vectors(index):
    return gpuidx.train("skipgram", index, dim=16, epochs=1)


@pytest.mark.parametrize(
    ("model", "own"),
    [
        ("skipgram", {"negative": 3, "sample": 0.01}),
        ("cbow", {"boundary": "document"}),
        ("glove", {"x_max": 10, "alpha": 0.5, "weight": "flat"}),
    ],
)
def test_training_gives_the_command_lines_vectors(model, own, cli, index, tmp_path):
    options = {"dim": 8, "epochs": 2, "lr": 0.02, "seed": 3, "window": 2, "threads": 1, **own}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    cli("train", model, index.path, "-o", tmp_path / "theirs.bin", *flags)
    vectors = gpuidx.train(model, index.path, output=tmp_path / "written.bin", **options)
    vectors.save(tmp_path / "saved.bin")
    assert len({path.read_bytes() for path in tmp_path.iterdir()}) == 1
    assert vectors.words == index.vocab(min_count=5).terms
    assert np.array_equal(vectors.array, gpuidx.load_vectors(tmp_path / "theirs.bin"))


def test_similar_and_evaluate(cli_json, vectors, tmp_path):
    path, pairs, analogies = tmp_path / "v.bin", tmp_path / "pairs", tmp_path / "analogies"
    vectors.save(path)
    pairs.write_text("ice sea 1\nsea level 3\nw1 w2 2\nice absent 0\n")
    analogies.write_text(": all\nice sea w1 w2\n")
    expected = cli_json("similar", path, "Ice", "sea", "--minus", "w1", "-k", 3)
    found = vectors.similar(["Ice", "sea"], 3, minus="w1")
    expected += cli_json("eval", path, "--pairs", pairs, "--analogies", analogies)
    found += vectors.evaluate(pairs=pairs, analogies=[analogies])
    assert [row._asdict() for row in found] == [pytest.approx(row) for row in expected]


def test_gensim_gets_the_same_vectors(vectors, tmp_path):
    keyed = vectors.to_gensim()
    assert np.array_equal(keyed["ice"], vectors["ice"])
    assert keyed.most_similar("ice", topn=1)[0][1] == pytest.approx(
        vectors.similar("ice")[0][1], abs=1e-5
    )
    keyed.save_word2vec_format(tmp_path / "theirs.bin", binary=True)
    assert gpuidx.load_vectors(tmp_path / "theirs.bin", max_size=9).words == vectors.words[:9]


def test_vectors_are_a_mapping_and_pickle(vectors):
    copy = pickle.loads(pickle.dumps(vectors))
    assert list(copy) == vectors.words and np.array_equal(copy, vectors)
    assert "ice" in vectors and "absent" not in vectors
    assert vectors.array.shape == (len(vectors), 16) and not vectors.array.flags.writeable
    for ask in [vectors.__getitem__, vectors.similar]:
        with pytest.raises(KeyError, match="absent"):
            ask("absent")


@pytest.mark.parametrize(
    ("words", "array"), [(["a", "a"], [[1], [2]]), (["a"], [[1], [2]]), (["a"], [[np.nan]])]
)
def test_unusable_vectors_are_refused(words, array):
    with pytest.raises(gpuidx.UsageError):
        gpuidx.Vectors(words, array)


def test_similar_has_a_default_and_needs_a_direction(vectors):
    assert vectors.similar("ice", None) == vectors.similar("ice", 10)
    with pytest.raises(gpuidx.UsageError, match="zero"):
        gpuidx.Vectors(["a", "b"], [[0], [1]]).similar("a")


@pytest.mark.parametrize(
    ("model", "options", "error"),
    [
        ("fasttext", {}, gpuidx.UsageError),
        ("cbow", {"dim": 0}, gpuidx.UsageError),
        ("cbow", {"epochs": 0}, gpuidx.UsageError),
        ("cbow", {"lr": -1}, gpuidx.UsageError),
        ("cbow", {"negative": 0}, gpuidx.UsageError),
        ("cbow", {"alpha": 0.5}, TypeError),
        ("glove", {"x_max": 0}, gpuidx.UsageError),
        ("cbow", {"min_count": 10**9}, gpuidx.TrainingError),
        ("glove", {"dim": 60000, "memory": "64M"}, gpuidx.MemoryLimitError),
        ("cbow", {"device": "cuda", "gpus": [999]}, gpuidx.Error),
    ],
)
def test_refusals(model, options, error, index):
    with pytest.raises(error):
        gpuidx.train(model, index, **options)
