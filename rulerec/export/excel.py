"""Tables as an Excel workbook, in which text stays text and numbers keep every digit.

A workbook is a zip of XML files. The sheet is written into it a block of rows at a time, since the libraries for
this either hold every cell as an object, at 4 GB for a million rules, or put the rows in a temporary file.
"""

import re
from collections.abc import Iterator
from typing import BinaryIO
from xml.sax.saxutils import escape
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.errors import DataError
from rulerec.export.columns import is_text, to_arrow
from rulerec.export.markup import NOT_XML

EXCEL_ROWS = 1_048_575  # below the row of column names
_EXCEL_COLUMNS = 16_384
_EXCEL_CHARACTERS = 32_767
_EXCEL_WHOLE_NUMBERS = 10**15  # larger ones would be rounded
_NUMBER_WIDTH, _WIDEST_COLUMN = 10, 60
_BLOCK_CELLS = 200_000
_MARKUP_BYTES = 100  # at most, around one cell

# Excel spells a character as _x000D_, so an underscore that would read as the start of that is spelled so too.
_TO_SPELL = re.compile(f"{NOT_XML.pattern}|\r|_(?=x[0-9A-Fa-f]{{4}})")

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_LINK = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_OTHER_PARTS = {
    "[Content_Types].xml": f"""<Types xmlns="{_SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>
<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/>
<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/></Types>""",
    "_rels/.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId1" Type="{_LINK}/officeDocument" Target="xl/workbook.xml"/></Relationships>""",
    "xl/_rels/workbook.xml.rels": f"""<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">
<Relationship Id="rId2" Type="{_LINK}/styles" Target="styles.xml"/>
<Relationship Id="rId1" Type="{_LINK}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>""",
    "xl/workbook.xml": f"""<workbook {_MAIN} xmlns:r="{_LINK}"><bookViews><workbookView/></bookViews>
<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>""",
    # Style 0 is plain, and style 1 bold.
    "xl/styles.xml": f"""<styleSheet {_MAIN}><fonts><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/><xf fontId="1" applyFont="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>""",
}
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)


def write_excel(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    """Write the frames as one sheet, or refuse them if a sheet cannot hold them whole."""
    table = _one_table(frames)
    names = table.column_names
    widths = "".join(
        f'<col min="{place}" max="{place}" width="{_width(name, column)}" customWidth="1"/>'
        for place, (name, column) in enumerate(zip(names, table.columns, strict=True), 1)
    )
    opening = f"<worksheet {_MAIN}>{_FROZEN_HEADER}{f'<cols>{widths}</cols>' if widths else ''}<sheetData>"
    may_be_huge = 5 * table.nbytes + _MARKUP_BYTES * table.num_rows * len(names) > ZIP64_LIMIT
    block_rows = max(_BLOCK_CELLS // max(len(names), 1), 1)

    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name, content in _OTHER_PARTS.items():
            book.writestr(name, content)
        with book.open("xl/worksheets/sheet1.xml", "w", force_zip64=may_be_huge) as sheet:
            sheet.write(opening.encode())
            header = _rows([pa.chunked_array([[name]]) for name in names], 1, 1)
            sheet.write(header.replace(b"<c ", b'<c s="1" '))
            for start in range(0, table.num_rows, block_rows):
                block = table.slice(start, block_rows)
                sheet.write(_rows(block.columns, start + 2, block.num_rows))
            sheet.write(b"</sheetData></worksheet>")


def _one_table(frames: Iterator[pd.DataFrame]) -> pa.Table:
    """Join the frames, and stop as soon as they outgrow a sheet."""
    tables = []
    rows = 0
    for frame in frames:
        rows += len(frame)
        if rows > EXCEL_ROWS or frame.shape[1] > _EXCEL_COLUMNS:
            raise DataError(
                f"This table is too large for an Excel sheet, which holds {EXCEL_ROWS:,} rows and "
                f"{_EXCEL_COLUMNS:,} columns. Choose CSV or Parquet."
            )
        tables.append(to_arrow(frame, lists=False))
    return pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]


def _width(name: str, column: pa.ChunkedArray) -> int:
    """How wide to show a column, in characters. Text that Excel would cut is refused."""
    longest = _NUMBER_WIDTH
    if is_text(column):
        longest = pc.max(pc.utf8_length(column)).as_py() or 0
    if longest > _EXCEL_CHARACTERS:
        raise DataError(
            f"A cell of {name!r} has {longest:,} characters, and Excel holds {_EXCEL_CHARACTERS:,}. "
            "Choose CSV or Parquet."
        )
    return min(max(longest, len(name)) + 2, _WIDEST_COLUMN)


def _rows(columns: list[pa.ChunkedArray], first: int, n_rows: int) -> bytes:
    """Rows as XML. `first` is the number of the first one in the sheet."""
    numbers = pa.array(np.arange(first, first + n_rows)).cast(pa.string())
    # A blank joins to null, and so gets no cell.
    cells = [
        pc.binary_join_element_wise(f'<c r="{_letters(place)}', numbers, '"', _contents(column), "</c>", "")
        for place, column in enumerate(columns)
    ]
    rows = pc.binary_join_element_wise(
        '<row r="', numbers, '">', *cells, "</row>", "", null_handling="replace"
    )
    return "".join(rows.to_pylist()).encode()


def _letters(place: int) -> str:
    """A column's name: A for 0, and AA after Z."""
    before, letter = divmod(place, 26)
    return (_letters(before - 1) if before else "") + chr(ord("A") + letter)


def _contents(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Each cell's type and value: a number if Excel can hold it exactly, and else text."""
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, ' t="b"><v>1</v>', ' t="b"><v>0</v>')
    if not (pa.types.is_floating(column.type) or pa.types.is_integer(column.type)):
        return _texts(column)
    floats = column.cast(pa.float64(), safe=False)
    is_exact = pc.less(
        pc.abs(floats), _EXCEL_WHOLE_NUMBERS * 1.0 if pa.types.is_integer(column.type) else np.inf
    )
    numbers = pc.binary_join_element_wise("><v>", floats.cast(pa.string()), "</v>", "")
    return pc.if_else(is_exact, numbers, _texts(pc.if_else(is_exact, None, column)))


def _texts(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Cells of text, which is never taken for a formula, a link or markup."""
    distinct = column.unique().drop_null()
    texts = [
        _TO_SPELL.sub(lambda found: f"_x{ord(found[0]):04X}_", str(text)) for text in distinct.to_pylist()
    ]
    cells = [f' t="inlineStr"><is><t xml:space="preserve">{escape(text)}</t></is>' for text in texts]
    return pa.array(cells, pa.string()).take(pc.index_in(column, distinct))
