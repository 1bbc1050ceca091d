"""Races a whole build from WARC against text extraction alone by FastWARC and Resiliparse."""

import itertools
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from fastwarc.warc import ArchiveIterator, WarcRecordType

from bench.measure import Command, cost, interleave
from bench.report import at_least, print_table, require
from bench.warc import gzipped_record
from bench.workbench import ROOT, make_parser, open_workbench, size

SHARDS_A_THREAD = 4


def read_pages(path: Path) -> Iterator[tuple[str, bytes]]:
    """Yields the charset and the HTML of each page in a file."""
    if path.suffix in (".html", ".htm"):
        yield "utf-8", path.read_bytes()
    elif path.name.endswith((".warc", ".warc.gz")):
        for record in ArchiveIterator(str(path), WarcRecordType.response, quirks_mode=True):
            is_page = record.http_content_type == "text/html"
            if is_page and "Content-Encoding" not in record.http_headers:
                yield record.http_charset or "utf-8", record.reader.read()


def write_warcs(sources: list[Path], shards: list[Path], html_bytes: int) -> tuple[int, int]:
    """Writes a random sample of the pages, repeated if need be. Returns pages and bytes."""
    files = sorted(path for top in sources for path in (top, *top.rglob("*")) if path.is_file())
    random.Random(0).shuffle(files)
    pages = written = 0
    with ExitStack() as stack:
        outputs = [stack.enter_context(shard.open("wb")) for shard in shards]
        for charset, html in itertools.cycle(page for file in files for page in read_pages(file)):
            head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset={charset}\r\n\r\n"
            response = head.encode() + html
            record = gzipped_record(
                "response", pages, "application/http; msgtype=response", response
            )
            outputs[pages % len(outputs)].write(record)
            pages += 1
            written += len(html)
            if written >= html_bytes:
                break
    require(pages > 0, "--pages holds no HTML")
    return pages, written


def main() -> None:
    parser = make_parser(__doc__, runs=3)
    add = parser.add_argument
    add("--pages", type=Path, nargs="+", required=True, help="HTML or WARC files, or folders")
    add("--size", type=size, default="400M", help="bytes of HTML")
    options = parser.parse_args()
    with open_workbench(options) as bench:
        shards = [bench.scratch / f"{i}.warc.gz" for i in range(SHARDS_A_THREAD * bench.threads)]
        pages, html_bytes = write_warcs(options.pages, shards, options.size)
        index = bench.scratch / "index"
        peer: Command = [sys.executable, ROOT / "bench/peers/resiliparse_peer.py", bench.threads]
        costs = interleave(
            {
                "gpuidx build": partial(bench.build_cost, index, *shards),
                "Resiliparse": partial(cost, [*peer, *shards]),
            },
            options.runs,
        )
        stats = bench.stats(index)
    accounted = stats["documents"] + stats["skipped"].get("empty", 0)
    require(accounted == pages, f"gpuidx accounts for {accounted} of {pages} pages")
    print_table(
        f"Gzipped WARC: {pages:,} pages, {html_bytes / 1e6:.0f} MB, on {options.threads} cores",
        ["", "MB/s of HTML", "Pages/s"],
        (
            [name, f"{taken.speed(html_bytes):.0f}", f"{pages / taken.seconds:,.0f}"]
            for name, taken in costs.items()
        ),
    )
    speed = costs["Resiliparse"].seconds / costs["gpuidx build"].seconds
    at_least("Speed against extraction alone", speed, 1)


if __name__ == "__main__":
    main()
