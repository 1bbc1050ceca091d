"""Trains word2vec with gensim, through its fastest reader, and saves the vectors in binary."""

import argparse

from gensim.models import Word2Vec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=["skipgram", "cbow"])
    parser.add_argument("text")
    parser.add_argument("-o", "--output", required=True)
    for name in ("dim", "window", "negative", "epochs", "seed", "threads"):
        parser.add_argument(f"--{name}", type=int, required=True)
    for name in ("sample", "lr"):
        parser.add_argument(f"--{name}", type=float, required=True)
    options = parser.parse_args()
    model = Word2Vec(
        corpus_file=options.text,
        sg=options.model == "skipgram",
        vector_size=options.dim,
        window=options.window,
        negative=options.negative,
        sample=options.sample,
        alpha=options.lr,
        min_count=5,
        epochs=options.epochs,
        seed=options.seed,
        workers=options.threads,
    )
    model.wv.save_word2vec_format(options.output, binary=True)


if __name__ == "__main__":
    main()
