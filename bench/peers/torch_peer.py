"""Trains gpuidx's language model in PyTorch for one pass, and prints the words a second.

The network, softmax, dropout, clipping and optimizer are the same. Two things favour PyTorch: its
fused recurrent layers do not reset their state between sentences, and only its warm loop is timed.
"""

import argparse
import math
import time
from collections import Counter
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

WARM_UP_WINDOWS = 3
STRATUM_POWER = 0.6


class Strata:
    """Runs of words of about equal weight, which the sampled softmax draws one word from."""

    def __init__(self, counts: Tensor, size: int) -> None:
        weights = counts.double().cpu() ** STRATUM_POWER
        before = weights.cumsum(0) - weights
        starts = [0]
        for left in range(size, 1, -1):
            goal = before[starts[-1]] + (weights.sum() - before[starts[-1]]) / left
            start = max(starts[-1] + 1, int(torch.searchsorted(before, goal)))
            starts.append(min(start, len(counts) - left + 1))
        self.starts = torch.tensor(starts)
        self.sizes = torch.tensor([*starts[1:], len(counts)]) - self.starts
        self.log_sizes = self.sizes.log()
        self.of_word = torch.repeat_interleave(self.sizes)

    def draw(self) -> Tensor:
        return self.starts + (torch.rand(len(self.sizes)) * self.sizes).long()


class Network:
    def __init__(self, options: argparse.Namespace, counts: Tensor) -> None:
        layer = nn.LSTM if options.cell == "lstm" else nn.RNN
        self.layer = layer(options.hidden, options.hidden)
        self.vectors = nn.Parameter(torch.empty(len(counts), options.hidden).uniform_(-0.1, 0.1))
        self.biases = nn.Parameter((counts / counts.float().mean()).log())
        self.weights = [self.vectors, self.biases, *self.layer.parameters()]
        self.dropout = options.dropout
        self.strata = Strata(counts, options.samples) if options.samples else None
        self.state: Tensor | tuple[Tensor, ...] | None = None

    def loss(self, inputs: Tensor, targets: Tensor) -> Tensor:
        drawn = self.strata.draw() if self.strata else targets[:0]
        # One look-up, so that the vectors get one gradient.
        looked_up = [inputs.flatten(), targets if self.strata else targets[:0], drawn]
        rows = functional.embedding(torch.cat(looked_up), self.vectors)
        embedded, own_rows, drawn_rows = rows.split([len(words) for words in looked_up])
        embedded = functional.dropout(embedded.view(*inputs.shape, -1), self.dropout)
        outputs, state = self.layer(embedded, self.state)
        self.state = (
            tuple(s.detach() for s in state) if isinstance(state, tuple) else state.detach()
        )
        outputs = functional.dropout(outputs.flatten(0, 1), self.dropout)
        if not self.strata:
            logits = functional.linear(outputs, self.vectors, self.biases)
            return functional.cross_entropy(logits, targets)
        columns = self.strata.of_word[targets]
        logits = functional.linear(outputs, drawn_rows, self.biases[drawn] + self.strata.log_sizes)
        own = (outputs * own_rows).sum(1) + self.biases[targets] + self.strata.log_sizes[columns]
        return functional.cross_entropy(logits.scatter_(1, columns[:, None], own[:, None]), columns)


def read_streams(path: Path, streams: int) -> tuple[Tensor, Tensor]:
    """The text with a column for each stream, and each word's count."""
    words = path.read_text().replace("\n", " </s> ").split()
    ranked = Counter(words).most_common()
    ids = {word: number for number, (word, _) in enumerate(ranked)}
    text = torch.tensor([ids[word] for word in words[: len(words) // streams * streams]])
    return text.view(streams, -1).t().contiguous(), torch.tensor([count for _, count in ranked])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("--cell", choices=["elman", "lstm"], required=True)
    parser.add_argument("--device", choices=["cpu", "cuda"], required=True)
    for name in ("hidden", "streams", "bptt", "threads"):
        parser.add_argument(f"--{name}", type=int, required=True)
    for name in ("dropout", "lr"):
        parser.add_argument(f"--{name}", type=float, required=True)
    parser.add_argument("--samples", type=int, help="without it, the full softmax")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.set_flush_denormal(True)
    torch.set_float32_matmul_precision("high" if options.device == "cuda" else "highest")
    torch.set_default_device(options.device)

    text, counts = read_streams(options.text, options.streams)
    network = Network(options, counts)
    optimizer = torch.optim.AdamW(network.weights, options.lr, weight_decay=0.1, fused=True)
    windows = (len(text) - 1) // options.bptt
    total = torch.zeros(())
    for number in range(-WARM_UP_WINDOWS, windows):
        if number == 0:
            total.item()  # waits for a GPU
            start = time.perf_counter()
        window = text[number % windows * options.bptt :][: options.bptt + 1]
        loss = network.loss(window[:-1], window[1:].flatten())
        optimizer.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.weights, 1, foreach=True)
        optimizer.step()
        total += loss.detach()
    if not math.isfinite(total.item()):
        raise SystemExit("training diverged")
    print(windows * options.bptt * options.streams / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
