import csv
import io
import json
import os
import re
import tempfile
import threading

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import rulerec as rr
from rulerec.export import excel, tables
from rulerec.export.excel import EXCEL_ROWS
from rulerec.export.formulas import guarded, unguarded
from rulerec.export.tables import table_bytes

TEXTS = ["=1+1", "+49 30", "-x", "@SUM(A1)", " =1", "\t=1", "007", "Amélie", "<r>x</r>", "{=1}", "http://a.b"]


def csv_rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_excel_keeps_text_as_text_and_numbers_as_numbers():
    frame = pd.DataFrame({"=title": TEXTS, "score": -1 / 3, "id": 12345678901234567})
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(frame, "xlsx"))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=title", *TEXTS]
    ]
    assert (sheet["B2"].value, sheet["C2"].value) == (-1 / 3, "12345678901234567")
    assert (sheet["A1"].font.b, sheet["A2"].font.b, sheet.freeze_panes) == (True, False, "A2")


@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_csv_guards_formulas_and_leaves_the_rest(dtype):
    frame = pd.DataFrame({"=title": pd.Series(TEXTS, dtype=dtype), "score": -0.5})
    rows = csv_rows(table_bytes(frame, "csv"))
    assert [row[0] for row in rows] == ["'=title", *("'" + text for text in TEXTS[:6]), *TEXTS[6:]]
    assert rows[1][1] == "-0.5"


@pytest.mark.parametrize("title", ["x;=1+1;", "x; @SUM(A1)", 'x;"=1+1"', "x\n=1+1", "x;\r\n-1", ";+1;+2"])
def test_csv_guards_formulas_where_excel_splits_on_semicolons(title):
    text = table_bytes(pd.DataFrame({"n": [1], "title": [title], title: 2}), "csv").decode("utf-8-sig")
    cells = re.split("[;\r\n]", text)
    assert not [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.text("';=- \t\n\"x", max_size=7))
def test_the_guard_comes_off_again(text):
    assert unguarded(guarded(pa.chunked_array([[text]]))).to_pylist() == [text]


def test_mixed_ids_and_itemsets_reach_parquet():
    frame = pd.DataFrame(
        {"user_id": [7, "007", None], "itemsets": [frozenset({10, 9}), frozenset(), frozenset({1})]}
    )
    back = pd.read_parquet(io.BytesIO(table_bytes(frame, "parquet")))
    assert back["user_id"].fillna("none").tolist() == ["7", "007", "none"]
    assert [list(items) for items in back["itemsets"]] == [[9, 10], [], [1]]


def test_json_is_strict():
    frame = pd.DataFrame(
        {"itemsets": [frozenset({"b", 1})], "conviction": [float("inf")], "x": [float("nan")]}
    )
    assert json.loads(table_bytes(frame, "json")) == [{"itemsets": [1, "b"], "conviction": None, "x": None}]
    assert json.loads(table_bytes(frame[:0], "json")) == []


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "json"])
def test_chunks_give_the_whole_table(tmp_path, suffix):
    whole = rr.Popular().fit(rr.load_sample("toy")).recommend_all(reasons=True)
    rr.write_table(iter([whole[:0], whole[:3], whole[3:]]), path := tmp_path / f"all.{suffix}")
    read = {"xlsx": lambda path: pd.read_excel(path, engine="openpyxl")}.get(suffix) or getattr(
        pd, f"read_{suffix}"
    )
    pd.testing.assert_frame_equal(read(path), whole, check_dtype=False)


def test_excel_refuses_what_it_would_cut():
    with pytest.raises(rr.DataError, match=r"1,048,575 rows.*CSV or Parquet"):
        table_bytes(pd.DataFrame({"n": range(EXCEL_ROWS + 1)}), "xlsx")
    with pytest.raises(rr.DataError, match="32,767"):
        table_bytes(pd.DataFrame({"text": ["x" * 40_000]}), "xlsx")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield pd.DataFrame({"n": [1]})
        raise KeyboardInterrupt

    (path := tmp_path / "old.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        rr.write_table(failing(), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("old.csv", "old")]


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (path := tmp_path / "own.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(path)
    rr.write_table(pd.DataFrame({"n": [1]}), link)
    assert link.is_symlink()
    assert (path.stat().st_mode & 0o777, csv_rows(path.read_bytes())) == (0o600, [["n"], ["1"]])


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.csv")
    threading.Thread(target=rr.write_table, args=(pd.DataFrame({"n": [1]}), pipe), daemon=True).start()
    assert csv_rows(pipe.read_bytes()) == [["n"], ["1"]]


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        (pd.DataFrame(), "out.txt", "End it in"),
        (pd.DataFrame(), "missing/out.csv", "Cannot write"),
        (42, "out.csv", "Pass a DataFrame"),
    ],
)
def test_refusals(tmp_path, table, name, message):
    with pytest.raises(rr.RulerecError, match=message):
        rr.write_table(table, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_a_named_index_is_written():
    means = pd.DataFrame({"model": ["a", "a", "b"], "ndcg": [1, 2, 4]}).groupby("model").mean()
    assert csv_rows(table_bytes(means, "csv")) == [["model", "ndcg"], ["a", "1.5"], ["b", "4"]]


@pytest.mark.parametrize("format", tables.FORMATS)
def test_tables_with_different_columns_are_refused(format):
    with pytest.raises(rr.SettingError, match="different columns"):
        table_bytes([pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [2]})], format)


@pytest.mark.parametrize("format", tables.FORMATS)
def test_a_stream_may_hold_empty_tables(format):
    rules = rr.mine([[1, 2], [1, 2], [1]], rr.Apriori(0.5)).rules()
    written = table_bytes([rules[:0], rules[:1], rules[:0], rules[1:]], format)
    pd.testing.assert_frame_equal(rr.read_rules(io.BytesIO(written)), rules)


def test_parquet_refuses_a_later_table_whose_values_do_not_fit_the_first():
    with pytest.raises(rr.SettingError, match="changes its type"):
        table_bytes([pd.DataFrame({"score": [1]}), pd.DataFrame({"score": [1.5]})], "parquet")


def test_excel_reads_back_equal_across_blocks_and_past_column_z(monkeypatch):
    monkeypatch.setattr(excel, "_BLOCK_ROWS", 2)
    texts = ["_x0041_", " a\r\nb ", "\x01<&>", "é😀", "last"]
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(0, 40, (5, 30))).rename(columns=str)
    frame = frame.assign(
        text=texts, whole=[1, -2, 10**15 - 1, 10**15, 2**63 - 1], flag=[True, False, None, True, True]
    )
    frame = frame.assign(nothing=None, day=pd.Timestamp("2024-01-05"))
    book = CalamineWorkbook.from_filelike(io.BytesIO(table_bytes(frame, "xlsx")))
    names, *rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert names == list(frame)
    assert [row[:30] for row in rows] == frame.iloc[:, :30].to_numpy().tolist()
    assert [row[30] for row in rows] == texts
    assert [row[31] for row in rows] == [1, -2, 10**15 - 1, str(10**15), str(2**63 - 1)]
    assert rows[2][32:] == ["", "", "2024-01-05 00:00:00"]


def test_excel_keeps_no_more_than_a_block_of_cells_and_makes_no_temporary_file(monkeypatch):
    """It fails if the internals of XlsxWriter that the sheet leans on move."""
    held, finish_rows = [], excel._Sheet.finish_rows
    monkeypatch.setattr(excel, "_BLOCK_ROWS", 10)
    monkeypatch.setattr(tempfile, "mkstemp", None)
    monkeypatch.setattr(
        excel._Sheet, "finish_rows", lambda sheet: (held.append(len(sheet.table)), finish_rows(sheet))
    )
    content = table_bytes(pd.DataFrame({"n": range(35)}), "xlsx")
    assert held == [11, 10, 10, 5, 0]
    assert pd.read_excel(io.BytesIO(content), engine="openpyxl")["n"].tolist() == list(range(35))
