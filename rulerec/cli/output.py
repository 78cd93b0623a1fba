"""Where a result goes: whole to a file or a program, or its main columns to a person.

The checks on --output run before the work, so that a long run does not end in a refusal.
"""

# ruff: noqa: PLC0415

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, TypeAlias

import rulerec as rr
from rulerec.cli import terminal
from rulerec.cli.options import option
from rulerec.core.errors import SettingError

if TYPE_CHECKING:
    import pandas as pd

# Makes a person's table of a frame.
Readable: TypeAlias = "Callable[[pd.DataFrame], pd.DataFrame]"

_ROWS_SHOWN = 20  # in a table for a person, unless they ask for more
_HEADINGS = {
    "antecedents": "if",
    "consequents": "then",
    "itemsets": "itemset",
    "titles": "items",
    "antecedent_count": "of",
    "lift_low": "at least",
    "neighbor_count": "neighbors",
}


@dataclass
class Output:
    """The options that say where a table goes, and in what form."""

    SUFFIXES: ClassVar[tuple[str, ...]] = (".csv", ".xlsx", ".parquet", ".json")

    format: Annotated[
        Literal["table", "csv", "json"] | None, option("By default a table, or the suffix of --output.")
    ] = None
    output: Annotated[
        Path | None, option("A .csv, .xlsx, .parquet or .json file.", "--output", "-o", metavar="FILE")
    ] = None

    def __post_init__(self) -> None:
        if self.output is None:
            return
        suffix = self.output.suffix.lower()
        if self.format is None and suffix not in self.SUFFIXES:
            raise SettingError(f"End --output in one of {', '.join(self.SUFFIXES)}, or add --format.")
        if self.format == "table" or (
            self.format and suffix in self.SUFFIXES and suffix != f".{self.format}"
        ):
            raise SettingError(
                f"--format {self.format} does not go with --output {self.output}. Leave out --format."
            )

    @property
    def is_for_a_person(self) -> bool:
        """Whether the result is a table on standard output."""
        return self.output is None and self.format in (None, "table")

    def limit(self, top: int | None) -> int | None:
        """How many rows to give: those asked for, or else a screenful to a person, and all to a program."""
        return top or (_ROWS_SHOWN if self.is_for_a_person else None)

    def emit(self, frames: "Iterable[pd.DataFrame]", readable: Readable, *, streamed: bool = False) -> None:
        """Write the frames. `streamed` prints a person's rows as they come."""
        from rulerec.export.tables import stream_table

        if self.output:
            rr.write_table(frames, self.output, self.format)
            terminal.note(f"Wrote {self.output}.")
        elif self.format in ("csv", "json"):
            stream_table(frames, sys.stdout.buffer, self.format)
        else:
            terminal.print_table(map(readable, frames), streamed=streamed)

    def tell(self, *lines: str) -> None:
        """Print sentences beside a person's table. Beside a program's data they go to standard error."""
        for line in lines:
            if self.is_for_a_person:
                print(terminal.visible(line))
            elif line:
                terminal.note(line)


def columns_in_words(ratings: "rr.Ratings", *names: str) -> Readable:
    """Keeps those of the columns that a frame has, with itemsets as titles and short headings."""
    import pandas as pd

    from rulerec.export.columns import has_titles, holds_itemsets
    from rulerec.mining.rule_counts import expected_text

    idle = [] if has_titles(ratings) else ["title", "source_title"]  # they would repeat the ids

    def readable(frame: pd.DataFrame) -> pd.DataFrame:
        shown = {}
        for name in names:
            if name in frame and name not in idle:
                column = frame[name].map(expected_text, "ignore") if name == "expected" else frame[name]
                heading = _HEADINGS.get(name, name.removesuffix("_id").replace("_", " "))
                shown[heading] = column.map(ratings.join_labels) if holds_itemsets(column) else column
        return pd.DataFrame(shown)

    return readable


def check_suffix(output: Path | None, what: str, *suffixes: str) -> None:
    """Refuse a suffix that promises another kind of file. `what` says which kind it is."""
    if output and output.suffix.lower() not in ("", *suffixes):
        raise SettingError(f"{what}. End --output in {suffixes[0]}, not {output.suffix}.")


def page_path(output: Path | None, default: str) -> Path:
    """Where a web page goes. The default name never replaces a file."""
    check_suffix(output, "This is a web page, which a browser can print", ".html", ".htm")
    if output is None and Path(default).exists():
        raise SettingError(f"{default} exists already. Name the file with --output, which may replace it.")
    return output or Path(default)
