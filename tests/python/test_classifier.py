import json
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpuidx


@pytest.fixture(scope="module")
def labelled(records):
    return [{**r, "label": "ice" if "ice" in r["text"].split() else 0} for r in records[:1500]]


@pytest.fixture(scope="module")
def model(labelled, tmp_path_factory):
    path = tmp_path_factory.mktemp("maxent") / "ice.maxent"
    return gpuidx.train_maxent(iter(labelled), path, iterations=20)


def test_records_texts_and_files_give_the_programs_model(cli_json, labelled, model, tmp_path):
    data, path = tmp_path / "labelled.jsonl", tmp_path / "model"
    data.write_text("".join(json.dumps(record) + "\n" for record in labelled))
    summary = cli_json("train", "maxent", data, "-o", path, "--iterations", 20)
    assert path.read_bytes() == model.path.read_bytes()
    assert model.training.features == summary["features"]
    assert sorted(model.labels) == ["0", "ice"]
    texts, labels = ([record[key] for record in labelled] for key in ("text", "label"))
    for examples, given in ((data, None), (texts, labels)):
        path.unlink()
        gpuidx.train_maxent(examples, path, labels=given, iterations=20)
        assert path.read_bytes() == model.path.read_bytes()


def test_texts_and_files_get_the_programs_labels(cli_json, corpus, model, records):
    rows = cli_json("classify", model.path, corpus)
    from_file = model.classify_files(corpus)
    assert [row[:2] for row in from_file] == [(row["id"], row["label"]) for row in rows]
    assert [row[2] for row in from_file] == pytest.approx([row["probability"] for row in rows])
    texts = [record["text"] for record in records]
    assert model.classify(texts * 2) == [row[1:] for row in from_file] * 2
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(model.classify, texts[:300])) == model.classify(texts[:300])
    chances = [row.probability for row in model.classify_files(corpus, label="ice")]
    assert chances == model.probabilities(texts)[:, model.labels.index("ice")].tolist()


def test_every_text_has_a_row(model):
    rows = model.probabilities(["", "ice \ud83d sea", b"ice \xff sea", "ice\nsea", "----"])
    assert rows[0].tolist() == rows[4].tolist()
    assert rows[1].tolist() == rows[2].tolist() == rows[3].tolist() != rows[0].tolist()
    np.testing.assert_allclose(rows.sum(axis=1), 1)
    assert model.probabilities([]).shape == (0, 2)
    with pytest.raises(TypeError, match="labels texts"):
        model.classify([["a", "b"]])


def test_events(tmp_path):
    path = tmp_path / "model"
    plain = gpuidx.train_maxent([["n=1", "a"], ["n=2", "a"]], path, labels="VN", iterations=1)
    likely = pytest.approx(2 - math.sqrt(2))
    assert plain.classify([["n=2"], [], "n=1 other"]) == [("N", likely), ("V", 0.5), ("V", likely)]
    with pytest.raises(gpuidx.UsageError, match="one word"):
        plain.classify([["two words"]])
    real = gpuidx.train_maxent([{"n=1": 2}, {"b": 0.5}], path, labels="VN", iterations=1)
    assert real.classify([{"n=1": 2}, ["b"]]) == [("V", pytest.approx(2 / 3)), ("N", likely)]
    with pytest.raises(gpuidx.FileError, match="b=-1"):
        real.classify([{"b": -1}])


def test_what_cannot_be_learned_writes_no_model(labelled, tmp_path):
    def stop(progress):
        raise KeyboardInterrupt

    path = tmp_path / "model"
    with pytest.raises(gpuidx.TrainingError, match="two or more"):
        gpuidx.train_maxent(["a b", "c d"], path, labels=[1, 1])
    with pytest.raises(ValueError, match="shorter"):
        gpuidx.train_maxent(["a b", "c d", "e"], path, labels=[1, 2])
    with pytest.raises(gpuidx.FileError, match="keys found: id, label, text"):
        gpuidx.train_maxent(labelled, path, label_field="class")
    with pytest.raises(KeyboardInterrupt):
        gpuidx.train_maxent(labelled, path, iterations=10**6, tolerance=0, progress=stop)
    assert not path.exists()


def test_keep_if(corpus, model, records, tmp_path):
    kept = [row.id for row in model.classify_files(corpus) if row.label == "ice"]
    assert 0 < len(kept) < len(records)
    for name, inputs, rule in (("a", corpus, f"{model.path}:ice"), ("b", records, (model, "ice"))):
        summary = gpuidx.build(inputs, tmp_path / name, keep_if=rule)
        assert summary.skipped == {"other_label": len(records) - len(kept)}
        assert gpuidx.Index(tmp_path / name).document_ids() == kept
    everything = gpuidx.build(corpus, tmp_path / "c", keep_if=(model, 0), min_probability=0)
    assert everything.documents == len(records)
    with pytest.raises(gpuidx.UsageError, match="no label 'fire'"):
        gpuidx.build(corpus, tmp_path / "d", keep_if=(model, "fire"))


@pytest.mark.parametrize(
    "examples", [["a", "b", "c", "d", "e"], [["a"], ["b"], ["c"], ["d"], ["e"]]]
)
def test_labels_are_spelled_as_in_json_lines(examples, tmp_path):
    labels = [True, np.False_, None, np.float32("nan"), ""]
    model = gpuidx.train_maxent(examples, tmp_path / "model", labels=labels)
    assert (sorted(model.labels), model.training.examples) == (["false", "true"], 2)
    with pytest.raises(TypeError, match="one label, not a list"):
        gpuidx.train_maxent(examples, tmp_path / "model", labels=[*"abab", ["list"]])


def test_a_label_is_named_as_it_was_given(corpus, out, tmp_path):
    model = gpuidx.train_maxent(["ice", "sea"], tmp_path / "model", labels=[True, 1])
    for label, name in [(True, "true"), (1, "1")]:
        assert model.classify_files(corpus, label=label) == model.classify_files(corpus, label=name)
    assert gpuidx.build(["ice", "sea"], out, keep_if=(model, True)).documents == 1


def test_a_missing_text_is_empty(model):
    assert (
        model.classify([None, math.nan]) == [model.classify(None)] * 2 == model.classify(["", ""])
    )


def test_a_model_pickles_and_outlasts_a_change_of_folder(model, monkeypatch, tmp_path):
    monkeypatch.chdir(model.path.parent)
    relative = gpuidx.Classifier(model.path.name, threads=1)
    monkeypatch.chdir(tmp_path)
    assert pickle.loads(pickle.dumps(relative)).classify("ice") == model.classify("ice")
    assert pickle.loads(pickle.dumps(model)).training == model.training
