"""FastWARC and Resiliparse, a process a core: extracts the visible text and throws it away.

PROCESSES FILE...
"""

import sys
from multiprocessing import get_context

from fastwarc.warc import ArchiveIterator, WarcRecordType
from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree


def extract(path: str) -> int:
    """Returns the number of characters of text."""
    characters = 0
    for record in ArchiveIterator(path, record_types=WarcRecordType.response, fsspec_args=False):
        # Declared charsets are trusted: detecting them would be slower.
        tree = HTMLTree.parse_from_bytes(record.reader.read(), record.http_charset or "utf-8")
        characters += len(extract_plain_text(tree, alt_texts=False, list_bullets=False))
    return characters


if __name__ == "__main__":
    with get_context("fork").Pool(int(sys.argv[1])) as pool:
        print(sum(pool.imap_unordered(extract, sys.argv[2:])))
