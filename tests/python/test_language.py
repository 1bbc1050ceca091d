import math
import pickle

import pytest

import gpuidx

SMALL = {"hidden": 8, "epochs": 1, "max_size": 200, "samples": 20, "threads": 1}


@pytest.fixture(scope="module")
def valid(records, tmp_path_factory):
    path = tmp_path_factory.mktemp("language") / "valid.txt"
    path.write_text("\n".join(record["text"] for record in records[:20]), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def model(index, valid):
    return gpuidx.train_rnnlm(index, valid.with_name("model"), valid=valid, cell="lstm", **SMALL)


def test_training_writes_the_command_lines_bytes(model, index, valid, cli, tmp_path):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]
    theirs = tmp_path / "model"
    cli("train", "rnnlm", index.path, "--valid", valid, "-o", theirs, "--cell", "lstm", *flags)
    assert theirs.read_bytes() == model.path.read_bytes()
    assert (model.cell, model.hidden, len(model.words), model.words[0]) == ("lstm", 8, 200, "the")


def test_scores_are_the_command_lines(model, corpus, records, cli_json):
    expected = cli_json("score", model.path, corpus)
    files = model.score_files(corpus)
    assert files.ids == [row["id"] for row in expected["documents"]]
    assert files.total.perplexity == pytest.approx(expected["perplexity"])
    for scores in (files.scores, model.score(record["text"] for record in records)):
        for score, row in zip(scores, expected["documents"], strict=True):
            assert score[1:4] == (row["tokens"], row["sentences"], row["unknown"])
            assert score.perplexity == pytest.approx(row["perplexity"] or math.inf, rel=1e-4)


def test_one_text_gives_one_score(model):
    score = model.score("The ice\nof the unheard")
    assert (score.tokens, score.sentences, score.unknown) == (7, 2, 1)
    assert score.perplexity == pytest.approx(math.exp(-score.log_probability / 7))
    assert pickle.loads(pickle.dumps(model)).score("The ice\nof the unheard") == score
    assert model.score([]) == []


def test_a_listener_stops_training_and_the_same_call_resumes(model, index, valid, tmp_path):
    def train(progress):
        options = {"cell": "lstm", "checkpoint_every": 0, "progress": progress, **SMALL}
        return gpuidx.train_rnnlm(index, tmp_path / "model", valid=valid, **options)

    def stop(now):
        if now.stage == "training":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(stop)
    assert train(False).path.read_bytes() == model.path.read_bytes()


def test_refusals(index, valid, tmp_path):
    def train(**options):
        gpuidx.train_rnnlm(index, tmp_path / "model", valid=valid, **{**SMALL, **options})

    for options in ({"hidden": 0}, {"dropout": 1}, {"cell": "gru"}, {"bptt": 0}, {"lr": 0}):
        with pytest.raises(gpuidx.UsageError):
            train(**options)
    with pytest.raises(gpuidx.TrainingError, match="diverged"):
        train(lr=1000)
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(gpuidx.FileError, match=r"valid\.txt"):
        gpuidx.LanguageModel(valid)


def test_texts_are_taken_as_build_takes_them(model):
    heard = []
    scores = model.score([None, math.nan, b"ice", "ice \ud83d sea"], progress=heard.append)
    assert scores == model.score(["", "", "ice", "ice sea"])
    assert heard[-1][:3] == ("scoring", 4, 4)
    assert model.score(None) == model.score("")
    for wrong in [{"text": "ice"}, [{"text": "ice"}]]:
        with pytest.raises(TypeError, match="not a dict"):
            model.score(wrong)
