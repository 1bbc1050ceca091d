"""Compares every term's count and document count with Lucene's StandardAnalyzer.

Lucene indexes the corpus as it is, and then again after each rule in which gpuidx is documented to
differ is added to its analyzer. A difference that remains after the last is unexplained, and fails.
"""

from bench.corpus import Corpus, add_corpus_options, find_corpora
from bench.measure import Command, run
from bench.peers.lucene import compile_lucene_peer
from bench.report import print_table, require
from bench.workbench import Workbench, make_parser, open_workbench

Vocabulary = dict[str, tuple[int, int]]
ABSENT = (0, 0)

# The names are TailoredAnalyzer.java's.
RULES = {
    "folding": "NFC, full lower case, apostrophes and invisible marks",
    "symbols": "emoji and symbols are not tokens",
    "narrow-space": "U+202F separates",
    "long-tokens": "a term over 255 bytes is dropped, not cut up",
}


def parse_vocabulary(tsv: str) -> Vocabulary:
    rows = (line.split("\t") for line in tsv.split("\n") if line)
    return {term: (int(count), int(documents)) for term, count, documents in rows}


def count_lone_letters(corpus: Corpus, unseen_terms: set[str]) -> Vocabulary:
    """Counts, straight from the text, the letters for which Lucene never makes a token.

    UAX #29 makes a segment of each letter that joins no word. Lucene keeps those only if their
    script is Han or Hiragana, which leaves out U+3006, for one.
    """
    letters = {term: ABSENT for term in unseen_terms if len(term) == 1 and term.isalpha()}
    for document in corpus.documents():
        for letter, (count, documents) in letters.items():
            if found := document["text"].count(letter):
                letters[letter] = (count + found, documents + 1)
    return letters


def count_unexplained(bench: Workbench, corpus: Corpus, lucene: Command) -> int:
    index = bench.scratch / "gpuidx"
    bench.build_cost(index, corpus.path)
    ours = parse_vocabulary(bench.ask("vocab", index, "--with-stopwords"))

    vocab: Command = [*lucene, "vocab", corpus.path, bench.scratch / "lucene", bench.threads]
    rows = []

    def compare(label: str, theirs: Vocabulary) -> list[str]:
        differing = sorted({term for term, _ in ours.items() ^ theirs.items()})
        tokens = sum(abs(ours.get(t, ABSENT)[0] - theirs.get(t, ABSENT)[0]) for t in differing)
        rows.append([label, f"{len(theirs):,}", f"{len(differing):,}", f"{tokens:,}"])
        return differing

    for rules, label in enumerate(["StandardAnalyzer", *(f"+ {rule}" for rule in RULES.values())]):
        theirs = parse_vocabulary(run([*vocab, *list(RULES)[:rules]]).stdout)
        compare(label, theirs)
    theirs |= count_lone_letters(corpus, ours.keys() - theirs.keys())
    differing = compare("+ any letter that stands alone is a token", theirs)

    total = sum(count for count, _ in ours.values())
    print_table(
        f"Agreement on {corpus.name}: gpuidx finds {len(ours):,} terms and {total:,} tokens",
        ["Lucene's analyzer", "Terms", "Terms that differ", "Tokens that differ"],
        rows,
    )
    if differing:
        print_table(
            f"Unexplained in {corpus.name}",
            ["Term", "gpuidx (count, documents)", "Lucene"],
            ([ascii(t), ours.get(t, ABSENT), theirs.get(t, ABSENT)] for t in differing),
        )
    return len(differing)


def main() -> None:
    parser = make_parser(__doc__)
    add_corpus_options(parser)
    options = parser.parse_args()
    with open_workbench(options) as bench:
        lucene = compile_lucene_peer(bench)
        corpora = find_corpora(options, bench)
        unexplained = sum(count_unexplained(bench, corpus, lucene) for corpus in corpora)
    require(unexplained == 0, f"{unexplained} terms differ for no documented reason")


if __name__ == "__main__":
    main()
