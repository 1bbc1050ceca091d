"""Generates labelled events for the classifier."""

from pathlib import Path

import numpy as np

VOCABULARY = 50_000


def write_events(path: Path, count: int, features: int, labels: int, seed: int) -> Path:
    """Each slot of an event draws a word by Zipf's law, and the label shifts a third of them."""
    random = np.random.default_rng(seed)
    label = random.integers(labels, size=(count, 1))
    words = (VOCABULARY ** random.random((count, features))).astype(int)
    words += label * (random.random((count, features)) < 1 / 3)
    layout = "L%d " + " ".join(f"slot{slot}=w%d" for slot in range(features))
    np.savetxt(path, np.hstack([label, words]), fmt=layout)
    return path
