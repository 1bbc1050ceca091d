"""Trains the classifier beside OpenNLP's GIS, and scores it beside fastText."""

import argparse
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.events import write_events
from bench.measure import Command, cost, interleave, run
from bench.peers.opennlp import compile_opennlp_peer
from bench.report import at_least, print_table, require
from bench.workbench import Workbench, add_choices, make_parser, open_workbench, size

MIN_SPEEDUP = 5
MIN_SCALING = 1.7
MARGIN = 1.0  # points of accuracy below fastText's
PRINTED_PRECISION = 1e-6
FASTTEXT_SETTINGS: dict[str, Command] = {
    "fastText, defaults": [],
    "fastText, bigrams": ["-wordNgrams", 2],
    "fastText, bigrams, 25 epochs": ["-wordNgrams", 2, "-epoch", 25, "-lr", "0.5"],
}

Answers = list[tuple[str, float]]


def answers_of(command: Command) -> Answers:
    rows = (line.split("\t") for line in run(command).stdout.splitlines())
    return [(label, float(probability)) for label, probability in rows]


def count_right(answers: Answers, labelled: Path) -> int:
    lines = labelled.read_text(encoding="utf-8").splitlines()
    return sum(label == line.split()[0] for (label, _), line in zip(answers, lines, strict=True))


@dataclass(frozen=True)
class Trainers:
    bench: Workbench
    opennlp: Command

    def ours(self, events: Path, threads: int, cutoff: int = 1) -> Command:
        return self.bench.gpuidx(
            *("train", "maxent", events, "--format", "events", "-o", self.bench.scratch / "ours"),
            *("--cutoff", cutoff, "--threads", threads),
        )

    def theirs(self, events: Path, threads: int, cutoff: int = 1) -> Command:
        return [*self.opennlp, "train", events, self.bench.scratch / "theirs", cutoff, threads]

    def agreed_answers(self, events: Path) -> Answers:
        """Of the last two models, which must give the same probabilities."""
        ours = answers_of(self.bench.gpuidx("classify", self.bench.scratch / "ours", events))
        theirs = answers_of([*self.opennlp, "classify", self.bench.scratch / "theirs", events])
        for line, (our, their) in enumerate(zip(ours, theirs, strict=True), 1):
            same = our[0] == their[0] and abs(our[1] - their[1]) <= PRINTED_PRECISION
            require(same, f"event {line} gets {our} from gpuidx and {their} from OpenNLP")
        return ours


def compare_speed(trainers: Trainers, options: argparse.Namespace) -> None:
    scratch = trainers.bench.scratch
    shape = (options.features, options.labels)
    events = write_events(scratch / "events", options.events, *shape, seed=1)
    counts = sorted({1, trainers.bench.threads})
    ours = interleave(
        {str(n): partial(cost, trainers.ours(events, n)) for n in counts}, options.runs
    )
    theirs = {str(n): cost(trainers.theirs(events, n)) for n in counts}
    checked = trainers.agreed_answers(write_events(scratch / "fresh", 20_000, *shape, seed=2))
    print_table(
        f"100 iterations, {options.events:,} events of {shape[0]} features, {shape[1]} labels",
        ["", "Threads", "Seconds", "Peak MB"],
        (
            [name, threads, f"{c.seconds:.2f}", c.peak_mb]
            for name, costs in (("gpuidx", ours), ("OpenNLP", theirs))
            for threads, c in costs.items()
        ),
    )
    print(f"- the same labels and probabilities for {len(checked):,} fresh events")
    for threads, our in ours.items():
        speedup = theirs[threads].seconds / our.seconds
        at_least(f"times OpenNLP's speed, --threads {threads}", speedup, MIN_SPEEDUP)
    if "2" in ours:
        at_least("two threads over one", ours["1"].seconds / ours["2"].seconds, MIN_SCALING)


def compare_on_prepositions(trainers: Trainers, folder: Path) -> None:
    training, development = (trainers.bench.scratch / name for name in ("training", "devset"))
    for events in (training, development):
        rows = map(str.split, (folder / events.name).read_text().splitlines())
        layout = "{5} verb={1} noun={2} prep={3} prep_obj={4}\n"
        events.write_text("".join(layout.format(*row) for row in rows))
    table = []
    for cutoff in (1, 5):
        ours, theirs = (
            cost(command(training, trainers.bench.threads, cutoff)).seconds
            for command in (trainers.ours, trainers.theirs)
        )
        right = count_right(trainers.agreed_answers(development), development)
        table.append([cutoff, f"{right:,}", f"{ours:.3f}", f"{theirs:.3f}"])
    columns = ["Cutoff", "Right, by both", "gpuidx, seconds", "OpenNLP, seconds"]
    print_table("Prepositional phrase attachment", columns, table)


def compare_on_sentiment(bench: Workbench, folder: Path) -> None:
    training, test = folder / "stsa.binary.train", folder / "stsa.binary.test"
    model = bench.scratch / "sentiment"
    doccat: Command = ["--format", "doccat"]
    train = bench.gpuidx("train", "maxent", training, *doccat, "-o", model, "--threads", 1)
    seconds = cost(train).seconds
    results = {"gpuidx": (answers_of(bench.gpuidx("classify", model, test, *doccat)), seconds)}
    for source in (training, test):
        lines = source.read_bytes().splitlines(keepends=True)
        (bench.scratch / source.name).write_bytes(b"".join(b"__label__" + line for line in lines))
    for name, settings in FASTTEXT_SETTINGS.items():
        files: Command = ["-input", bench.scratch / training.name, "-output", model]
        seconds = cost(["fasttext", "supervised", *files, "-thread", 1, *settings]).seconds
        labels = run(["fasttext", "predict", f"{model}.bin", bench.scratch / test.name]).stdout
        results[name] = [(label.removeprefix("__label__"), 1) for label in labels.split()], seconds
    percent = {name: 100 * count_right(a, test) / len(a) for name, (a, _) in results.items()}
    print_table(
        "Stanford Sentiment Treebank, whole sentences, two labels, one thread",
        ["", "Test accuracy", "Seconds"],
        ([name, f"{percent[name]:.1f}%", f"{s:.2f}"] for name, (_, s) in results.items()),
    )
    best = max(percent[name] for name in FASTTEXT_SETTINGS)
    at_least("accuracy", percent["gpuidx"], best - MARGIN, "{:.1f}%")


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, runs=3)
    add = parser.add_argument
    add_choices(parser, "--parts", ["speed", "quality"], "what to compare")
    add("--events", type=size, default="1M", help="how many to generate")
    add("--features", type=int, default=8, help="of each event")
    add("--labels", type=int, default=2, help="of the generated events")
    add("--data", type=Path, help="a folder with ppa/{training,devset} and sst/stsa.binary.*")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    with open_workbench(options) as bench:
        trainers = Trainers(bench, compile_opennlp_peer(bench))
        if "speed" in options.parts:
            compare_speed(trainers, options)
        if "quality" in options.parts and options.data:
            compare_on_prepositions(trainers, options.data / "ppa")
            compare_on_sentiment(bench, options.data / "sst")
    if not options.data:
        print("\nAccuracy was not measured: name the public sets with --data.")


if __name__ == "__main__":
    main()
