"""Writes WARC records as Common Crawl does: a gzip member each."""

import gzip
import uuid

GZIP_LEVEL = 6


def gzipped_record(kind: str, number: int, content_type: str, body: bytes) -> bytes:
    head = (
        "WARC/1.0\r\n"
        f"WARC-Type: {kind}\r\n"
        f"WARC-Target-URI: https://example.com/{number}\r\n"
        "WARC-Date: 2024-01-01T00:00:00Z\r\n"
        f"WARC-Record-ID: <{uuid.UUID(int=number).urn}>\r\n"
        f"Content-Type: {content_type}\r\n"
        f"Content-Length: {len(body)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + body + b"\r\n\r\n", GZIP_LEVEL)
