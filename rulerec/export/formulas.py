"""Keeps the text in a CSV file from running as a formula in a spreadsheet.

An apostrophe goes before each sign that could start one. Text that has apostrophes there already gets one
more, so that taking one off restores any text.
"""

import pyarrow as pa
import pyarrow.compute as pc

_AT_START = r"'*\s*[=+\-@]"
# Where the list separator is a semicolon, Excel overlooks a cell's quotes, and starts a new cell at each
# semicolon and line break in it.
_BREAK = r"[;\r\n]"
_AFTER_BREAK = r"""'*[ \t\f"]*[=+\-@]"""


def guarded(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The texts with an apostrophe wherever a spreadsheet could see a formula."""
    texts = pc.replace_substring_regex(texts, f"^({_AT_START})", r"'\1", max_replacements=1)
    return pc.replace_substring_regex(texts, f"({_BREAK})({_AFTER_BREAK})", r"\1'\2")


def unguarded(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """The texts as they were before `guarded`."""
    texts = pc.replace_substring_regex(texts, f"({_BREAK})'({_AFTER_BREAK})", r"\1\2")
    return pc.replace_substring_regex(texts, f"^'({_AT_START})", r"\1", max_replacements=1)
