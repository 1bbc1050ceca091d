"""Progress, Ctrl-C, threads and processes."""

import itertools
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

import gpuidx

pytestmark = pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")


class StopError(Exception):
    pass


def stop(_progress):
    raise StopError


def then_stop(items):
    yield from items
    raise StopError


def press_ctrl_c_during(call):
    """The other thread can press only if the call lets go of the GIL."""
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        call()
    timer.join()


@pytest.mark.parametrize("model", ["skipgram", "glove"])
def test_ctrl_c_stops_training(model, index):
    press_ctrl_c_during(lambda: gpuidx.train(model, index, epochs=100_000))


def test_a_call_that_reports_nothing_can_be_stopped(index, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    slow_reader = ["sh", "-c", 'sleep 0.5; wc -c <"$0"', pipe]
    with subprocess.Popen(slow_reader, stdout=subprocess.PIPE) as reader:
        with pytest.raises(StopError):
            index.export(pipe, progress=stop)
        assert int(reader.stdout.read()) == 0
    assert index.freq("ice").count > 0


def test_ctrl_c_leaves_an_index_as_it_was(out):
    gpuidx.build(["first"], out)
    before = gpuidx.Index(out).stats()
    press_ctrl_c_during(lambda: gpuidx.build(itertools.repeat("endless text"), out))
    assert gpuidx.Index(out).stats() == before


def test_ctrl_c_stops_a_build_from_a_file(out, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["sh", "-c", 'exec yes endless >"$0"', pipe]):
        press_ctrl_c_during(lambda: gpuidx.build(pipe, out, format="lines"))


def run_python(script, *arguments, **options):
    environment = {**os.environ, "PYTHONPATH": str(gpuidx.prefix().parent)}
    command = [sys.executable, "-c", script, *arguments]
    subprocess.run(command, env=environment, timeout=60, check=True, **options)


def test_ctrl_c_stops_a_wait_for_a_pipe(tmp_path):
    script = """
import os, signal, threading, gpuidx
def press_during(call, *arguments, **options):
    threading.Timer(0.15, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        call(*arguments, **options)
    except KeyboardInterrupt:
        return
    raise AssertionError(call)
def stalled(lines):
    reader, writer = os.pipe()
    threading.Thread(target=os.write, args=[writer, b"a b\\n" * lines], daemon=True).start()
    return f"/dev/fd/{reader}"
os.mkfifo("unopened")
os.dup2(os.pipe()[0], 0)
model = gpuidx.train_maxent(["a", "b"], "model", labels="AB")
for path in ["-", "unopened"]:
    press_during(gpuidx.build, path, "index", format="lines", threads=1)
press_during(gpuidx.load_vectors, stalled(0))
for lines in [10, 100_000, 300_000]:
    press_during(gpuidx.build, stalled(lines), "index", format="lines", threads=4)
    press_during(model.classify_files, stalled(lines), format="lines", threads=4)
"""
    run_python(script, cwd=tmp_path)


def test_a_named_pipe_is_read_when_its_writer_comes(out, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with subprocess.Popen(["sh", "-c", 'sleep 0.3; echo late words >"$0"', pipe]):
        assert gpuidx.build(pipe, out).tokens == 2


def test_python_exits_while_daemon_threads_are_in_calls(index, tmp_path):
    script = """
import sys, threading, time, gpuidx
index = gpuidx.Index(sys.argv[1])
def slow():
    while True:
        time.sleep(0.001)
        yield "text"
def repeat(call):
    while True:
        call()
for call in [
    lambda: index.freq("ice"),
    lambda: list(index.tokens(4)),
    lambda: index.freq(slow()),
    lambda: gpuidx.build(slow(), "index", threads=2),
    lambda: gpuidx.build(["é"], "small", threads=2, stem="english"),
    lambda: gpuidx.train("cbow", index, epochs=10**5, threads=2),
    lambda: gpuidx.train("cbow", index, epochs=10**5, threads=1, progress=lambda _: list(slow())),
]:
    threading.Thread(target=repeat, args=[call], daemon=True).start()
class SlowToGo:
    def __del__(self, sleep=time.sleep):
        sleep(0.2)
sys.modules["slow_to_go"] = SlowToGo()
time.sleep(0.4)
sys.exit(7)
"""
    with pytest.raises(subprocess.CalledProcessError) as ended:
        run_python(script, index.path, cwd=tmp_path)
    assert ended.value.returncode == 7


def test_an_iterators_exception_leaves_no_index(records, out):
    with pytest.raises(StopError):
        gpuidx.build(then_stop(records), out)
    assert not out.exists()


def test_an_interrupted_iterable_is_resumed(records, index, out):
    with pytest.raises(StopError):
        gpuidx.build(then_stop(records * 4), out, commit_every=0)
    with pytest.warns(gpuidx.IncompleteIndexWarning):
        assert 0 < len(gpuidx.Index(out)) < 4 * len(records)
    with pytest.raises(gpuidx.FileError, match="other documents"):
        gpuidx.build(records[::-1] * 4, out)
    gpuidx.build(records * 4, out)
    assert gpuidx.Index(out).document_ids() == index.document_ids() * 4


def test_a_resumed_call_keeps_its_ids(records, out):
    texts = [record["text"] for record in records] * 4
    gpuidx.build(["first"], out)
    with pytest.raises(StopError):
        gpuidx.build(then_stop(texts), out, commit_every=0)
    gpuidx.build(texts, out)
    later = [f"<documents>#2:{n + 1}" for n in range(len(texts))]
    assert gpuidx.Index(out).document_ids() == ["<documents>:1", *later]


def test_progress_comes_on_the_callers_thread_and_can_stop_the_call(index):
    heard = []
    gpuidx.train("cbow", index, progress=lambda now: heard.append((now, threading.get_ident())))
    assert {thread for _, thread in heard} == {threading.get_ident()}
    last = heard[-1][0]
    assert last.stage == "training" and last.done == last.total > 0 and "epoch 5" in last.detail
    with pytest.raises(StopError):
        gpuidx.train("cbow", index, epochs=100_000, progress=stop)


@pytest.mark.parametrize(
    ("notebook", "progress", "shown"),
    [(False, None, False), (False, True, True), (True, None, True), (True, False, False)],
)
def test_a_bar_is_for_those_who_watch(notebook, progress, shown, capsys, monkeypatch, out):
    if notebook:
        monkeypatch.setitem(sys.modules, "ipykernel", sys)
    slow = (time.sleep(0.03) or "text" for _ in range(10))
    gpuidx.build(slow, out, progress=progress)
    assert bool(capsys.readouterr().err) == shown


def test_threads_share_an_index(index):
    queries = [f"w{i} w{i + 1} ice" for i in range(400)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(index.search, queries)) == list(map(index.search, queries))


def count_shard(index, part):
    return sum(map(len, index.tokens(shard=(part, 2))))


def test_workers_get_an_index_by_pickle(index):
    assert pickle.loads(pickle.dumps(index)).top() == index.top()
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert sum(pool.map(partial(count_shard, index), [0, 1])) == index.vocab().counts.sum()


def test_a_forked_process_goes_on_working_and_exits(corpus, tmp_path):
    script = """
import os, sys, gpuidx
def work(folder):
    gpuidx.build(sys.argv[1], folder, threads=3)
    gpuidx.build(["one more"], folder, threads=3)
    gpuidx.train("cbow", folder, epochs=1, threads=3)
    return gpuidx.Index(folder)
index = work("parent")
expected = index.cooccurrence(window=2).sum(), index.search("ice")
if os.fork() == 0:
    assert (index.cooccurrence(window=2).sum(), index.search("ice")) == expected
    assert work("child").vocab() == index.vocab()
    sys.exit(0)
sys.exit(os.wait()[1] != 0)
"""
    run_python(script, corpus, cwd=tmp_path)


def test_a_process_forked_by_the_iterator_does_not_keep_the_index_locked(out):
    worker = multiprocessing.get_context("fork").Process(target=time.sleep, args=[60])

    def loader():  # as PyTorch's DataLoader is, with persistent workers
        worker.start()
        yield "text"

    try:
        gpuidx.build(loader(), out, paths=False)
        assert gpuidx.build(["more"], out).documents == 2
    finally:
        worker.kill()
