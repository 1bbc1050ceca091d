"""Writes the Parquet fixtures beside it: twelve rows stored in three ways, and some scalars."""

from pathlib import Path

import pyarrow
import pyarrow.parquet

ROWS = [
    {
        "id": 2**63 + row,
        "text": {3: None, 4: ""}.get(row, f"row {row} café"),
        "url": f"http://a.test/{row}",
        "language": "en" if row % 2 == 0 else "fr",
        "page": {"title": f"title {row}"},
        "tags": ["a", "b"],
    }
    for row in range(12)
]


def write(name: str, **options: object) -> None:
    table = pyarrow.Table.from_pylist([{**row, "id": 0} for row in ROWS])
    table = table.set_column(0, "id", pyarrow.array([row["id"] for row in ROWS], pyarrow.uint64()))
    path = Path(__file__).parent / f"{name}.parquet"
    pyarrow.parquet.write_table(table, path, store_schema=False, write_statistics=False, **options)


write("dictionary", compression="snappy", row_group_size=6)
write(
    "plain",
    compression="none",
    use_dictionary=False,
    write_page_checksum=True,
    write_batch_size=4,
    data_page_size=1,
)
write(
    "delta",
    compression="zstd",
    use_dictionary=False,
    column_encoding={"text": "DELTA_BYTE_ARRAY"},
    data_page_version="2.0",
)

FRACTIONS = [0.1, float("nan"), None, -2.5]
SCALARS = {
    "text": ["a", "b", "c", "d"],
    "flag": [True, False, None, True],
    "single": pyarrow.array(FRACTIONS, pyarrow.float32()),
    "double": FRACTIONS,
}
pyarrow.parquet.write_table(
    pyarrow.table(SCALARS), Path(__file__).parent / "scalars.parquet", store_schema=False
)
