"""Past a limit comes a refusal, before the memory is spent."""

import gzip
import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.uploads import read, workbook, zipped

from rulerec import DataError
from rulerec.importing import limits

TABLE = "user,item\n" + "1,a\n" * 200
FRAME = pd.DataFrame({"user": range(200), "item": "a"})


def edited_workbook(rows, edit):
    archive = zipfile.ZipFile(io.BytesIO(workbook(Data=rows)))
    return zipped({name: edit(archive.read(name)) for name in archive.namelist()})


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("FILE_BYTES", TABLE),
        ("UNPACKED_BYTES", gzip.compress(TABLE.encode())),
        ("UNPACKED_BYTES", zipped({"a.csv": TABLE})),
        ("UNPACKED_BYTES", workbook(Data=[["user", "item"], [1, "a"]])),
        ("UNPACKED_BYTES", FRAME.to_parquet()),
        ("ROWS", TABLE),
        ("ROWS", FRAME.to_parquet()),
        ("CELLS", FRAME.to_parquet()),
        ("SHEET_CELLS", workbook(Data=[list(FRAME), *FRAME.to_numpy().tolist()])),
        ("COLUMNS", "user,item" + ",x" * 101 + "\n1,a\n"),
        ("LINE_BYTES", "user,item\n1," + "a" * 101 + "\n"),
        ("BASKET_ITEMS", "a1\na2,a1\n" + ",".join(f"a{n}" for n in range(101))),
    ],
    ids=lambda value: value if value in vars(limits) else "",
)
def test_each_limit_is_stated_in_its_refusal(monkeypatch, limit, content):
    assert read(content).n_ratings
    monkeypatch.setattr(getattr(limits, limit), "most", 100)
    with pytest.raises(DataError, match=f"limit of 100 {getattr(limits, limit).unit}"):
        read(content)


CAPPED = """
import resource, sys
from rulerec import DataError, read_ratings
with open("/proc/self/status") as status:
    used = next(int(line.split()[1]) for line in status if line.startswith("VmData")) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 400_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        print(read_ratings(path))
    except DataError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_small_files_that_unpack_huge_are_refused_under_a_memory_cap(tmp_path):
    rows = [["user", "item"], *[[1, "LONG"]] * 2000]
    files = {
        "zeros.csv.gz": gzip.compress(b"0,0\n" * 2_500_000) * 200,
        "lines.csv.gz": gzip.compress(b"\n" * 10_000_000) * 6,
        "commas.csv.gz": gzip.compress(b"," * 10_000_000) * 6,
        "corner.xlsx": edited_workbook(rows[:2], lambda xml: xml.replace(b'r="B2"', b'r="XFD1048576"')),
        "shared.xlsx": edited_workbook(rows, lambda xml: xml.replace(b"LONG", b"x" * 1_000_000)),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "big.csv").open("wb") as sparse:
        sparse.truncate(limits.FILE_BYTES.most + 1)
    blank = pa.table({"user": pa.nulls(1_000_000, pa.int8()), "item": pa.nulls(1_000_000, pa.int8())})
    with pq.ParquetWriter(tmp_path / "rows.parquet", blank.schema) as writer:
        for _ in range(51):
            writer.write_table(blank)

    paths = sorted(tmp_path.iterdir())
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, cwd=Path(__file__).parents[2]
    )
    assert ["past the limit" in line for line in run.stdout.splitlines()] == [True] * len(paths), run
