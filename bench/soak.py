"""Kills builds at random moments, resumes them, and compares them with an uninterrupted build."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Command, latency, run, words
from bench.report import print_table, require
from bench.workbench import Workbench, make_parser, open_workbench, size

FORMATS = [[], ["--gzip"], ["--jsonl"], ["--jsonl", "--gzip"]]
COMPARED_STATS = ["documents", "tokens", "terms", "complete", "skipped"]
SIGINT_SHARE = 0.2
KILL_AGAIN_SHARE = 0.25  # of resumed builds
EXIT_SECONDS = 30

NO_INDEX = "no index yet"
STAGES = [NO_INDEX, "nothing committed", "partly committed", "all committed", "complete"]


def read_answers(bench: Workbench, index: Path) -> dict[str, object]:
    stats = bench.stats(index)
    return {
        **{key: stats[key] for key in COMPARED_STATS},
        "vocab": bench.ask("vocab", index, "--with-stopwords"),
        "export": bench.ask("export", index, "--format", "tokens"),
    }


def interrupt(command: Command, delay: float, how: signal.Signals) -> bool:
    """Returns false if the command finished first."""
    with subprocess.Popen(words(command), stderr=subprocess.PIPE, text=True) as process:
        time.sleep(delay)
        process.send_signal(how)
        try:
            errors = process.communicate(timeout=EXIT_SECONDS)[1]
        finally:
            process.kill()
    status = process.returncode
    require(status in (0, -how, 128 + how), f"after {how.name}, build gave {status}: {errors}")
    return status != 0


@dataclass
class Soak:
    bench: Workbench
    index: Path  # alone in its folder, which is also TMPDIR
    build: Command
    expected: dict[str, object]

    def check_interrupted(self) -> str:
        """Returns how far the build had come."""
        if not self.index.exists():
            return NO_INDEX
        stats = self.bench.stats(self.index)
        if stats["complete"]:
            self.check_answers()
            return "complete"
        warning = run(self.bench.gpuidx("freq", self.index, "the")).stderr
        require("incomplete" in warning, "freq does not say that the index is incomplete")
        if stats["documents"] == self.expected["documents"]:
            return "all committed"
        return "partly committed" if stats["documents"] else "nothing committed"

    def check_answers(self) -> None:
        answers = read_answers(self.bench, self.index)
        differing = [name for name in answers if answers[name] != self.expected[name]]
        require(not differing, f"{differing} differ from those of an uninterrupted build")

    def resume(self) -> None:
        run(self.build)
        strays = [path for path in self.index.parent.iterdir() if path != self.index]
        strays += [path for pattern in ("staging", "*tmp") for path in self.index.rglob(pattern)]
        require(not strays, f"stray files: {strays}")
        self.check_answers()
        self.bench.ask("verify", self.index)

    def survive(self, kills: int, rng: random.Random) -> Counter[tuple[str, str]]:
        """Returns the number of kills by stage and signal."""
        build_seconds = latency(self.build).seconds
        tally: Counter[tuple[str, str]] = Counter()
        while tally.total() < kills:
            shutil.rmtree(self.index)
            while tally.total() < kills:
                how = signal.SIGINT if rng.random() < SIGINT_SHARE else signal.SIGKILL
                if not interrupt(self.build, rng.uniform(0, build_seconds), how):
                    break
                tally[self.check_interrupted(), how.name] += 1
                if rng.random() >= KILL_AGAIN_SHARE:
                    break
            self.resume()
        return tally


def main() -> None:
    parser = make_parser(__doc__)
    add = parser.add_argument
    add("--kills", type=int, default=1000, help="those that come too late do not count")
    add("--size", type=size, default="1M", help="bytes of text a build")
    add("--commit-every", default="0.001", help="seconds")
    add("--seed", type=int, default=1, help="of the delays and signals")
    options = parser.parse_args()
    # A shell's background job ignores SIGINT, and would pass that on to the builds.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with open_workbench(options) as bench:
        inputs = [
            path
            for seed, flags in enumerate(FORMATS)
            for path in bench.write_crawl(options.size // len(FORMATS), 2, "--seed", seed, *flags)
        ]
        reference = bench.scratch / "reference"
        run(bench.build(reference, *inputs))
        index = bench.scratch / "killed" / "index"
        index.parent.mkdir()
        os.environ["TMPDIR"] = str(index.parent)
        build = bench.build(index, *inputs, "--commit-every", options.commit_every)
        soak = Soak(bench, index, build, read_answers(bench, reference))
        start = time.perf_counter()
        try:
            tally = soak.survive(options.kills, random.Random(options.seed))
        except SystemExit as failure:
            kept = shutil.copytree(bench.scratch, f"{bench.scratch}-failed")
            raise SystemExit(f"{failure}\nThe inputs and the index are kept in {kept}") from None
    print_table(
        f"{tally.total()} kills survived in {time.perf_counter() - start:.0f} s",
        ["State after the kill", "SIGKILL", "SIGINT"],
        ([stage, tally[stage, "SIGKILL"], tally[stage, "SIGINT"]] for stage in STAGES),
    )


if __name__ == "__main__":
    main()
