"""Checks on --output. They run before the work, so that a long run does not end in a refusal."""

from collections.abc import Iterable
from pathlib import Path

from rulerec.cli.options import Data, Output
from rulerec.core.errors import SettingError
from rulerec.core.files import would_replace

_TABLE_SUFFIXES = (".csv", ".xlsx", ".parquet", ".json")


def check_table(out: Output, also: tuple[str, ...] = ()) -> None:
    """Refuse a file whose format cannot be told. `also` holds the suffixes that only this command writes."""
    if out.output is None:
        return
    suffixes = (*_TABLE_SUFFIXES, *also)
    suffix = out.output.suffix.lower()
    if out.format is None and suffix not in suffixes:
        raise SettingError(f"End --output in one of {', '.join(suffixes)}, or add --format.")
    if out.format == "table" or (out.format and suffix in suffixes and suffix != f".{out.format}"):
        raise SettingError(
            f"--format {out.format} does not go with --output {out.output}. Leave out --format."
        )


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


def check_place(output: Path | None, data: Data) -> None:
    """Refuse a path that cannot be written, and a file that a forgotten FILE would fill with movies."""
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise SettingError(f"--output {output} is not a file in a folder that exists. Choose another path.")
    if data.file is None and data.sample is None and would_replace(output):
        raise SettingError(
            f"No FILE is given, so this would replace {output} with results from the movie sample. "
            "Name your data, or add --sample movies."
        )


def check_not_read(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Refuse to write over a file that is read, under whatever name or link."""
    if output is None or not output.is_file():
        return
    if any(path and path.exists() and path.samefile(output) for path in inputs):
        raise SettingError(f"--output would overwrite {output}, which is being read. Choose another name.")
