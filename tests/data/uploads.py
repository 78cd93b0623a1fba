"""Small files for the reader's tests."""

import io
import zipfile

import pytest
import xlsxwriter

from rulerec import read_ratings
from rulerec.importing.questions import AmbiguousFileError


def upload(content, name="data.csv"):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return file


def read(content, items=None, **options):
    return read_ratings(upload(content), None if items is None else upload(items, "items.csv"), **options)


def cells(ratings):
    """{(user, item): rating}, with the ids as text."""
    return {(str(row.user_id), str(row.item_id)): row.rating for row in ratings.to_frame().itertuples()}


def likes(*baskets):
    return {(str(user), item): 1 for user, basket in enumerate(baskets, 1) for item in basket.split()}


def question(content, **options):
    with pytest.raises(AmbiguousFileError) as raised:
        read(content, **options)
    return raised.value


def workbook(**sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "yyyy-mm-dd hh:mm"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(line, 0, row)
    return file.getvalue()


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
