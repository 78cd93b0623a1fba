"""The options that commands share, each declared once: alone, or as a field of a group."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from rulerec.core.errors import SettingError
from rulerec.importing.options import COLUMN_OPTIONS


def option(about: str, *flags: str, metavar: str | None = None, **more: Any) -> Any:
    """An option with its help text. Without `flags`, it is named after its parameter."""
    return typer.Option(*flags, help=about, metavar=metavar, **more)


# An option that takes no value. The help would show <bool> beside it, as if it took one.
switch = functools.partial(option, metavar="")

_reading = functools.partial(option, rich_help_panel="Reading the file (worked out unless given)")
_reading_switch = functools.partial(_reading, metavar="")
_setting = functools.partial(
    option, rich_help_panel="Settings (the app's, or the saved model's, unless given)"
)


def _several(about: str) -> Any:
    """An option of the reader that may be given more than once."""
    return _reading(f"{about} Repeatable.", metavar="<str>")


_METHODS = "Such as weighted, nrr or popular; 'rulerec methods' lists them."
OneMethod = Annotated[
    str | None, option(f"{_METHODS} By default weighted, or as saved.", "--method", "-m", metavar="NAME")
]
SomeMethods = Annotated[list[str] | None, option(f"{_METHODS} Repeatable.", "--method", "-m", metavar="NAME")]
OneUser = Annotated[
    str | None, option("A user's id. By default, someone with a clear taste.", "--user", "-u", metavar="ID")
]
Repeats = Annotated[
    bool | None,
    switch("Also list items that someone has bought before.", "--repeats/--no-repeats", show_default=False),
]
ByOrder = Annotated[bool, switch("Count orders, and not customers.", "--by-order")]
ByAttribute = Annotated[
    str | None,
    option("Count the values of an item attribute, such as category, and not items.", metavar="NAME"),
]
Length = Annotated[int, option("The length of the list.", "--n", "-n", min=1)]
Top = Annotated[int | None, option("How many. By default 20 in a table, or all.", "--top", "-n", min=1)]
Page = Annotated[Path | None, option("By default, COMMAND.html.", "--output", "-o", metavar="FILE")]
Jobs = Annotated[int, option("Threads to use; -1 for one per core.")]
Scheduler = Annotated[str | None, option("The address of a Dask cluster to run on.")]


@dataclass
class Data:
    """What to work on."""

    file: Annotated[
        Path | None,
        typer.Argument(
            help="Ratings, purchases or baskets, or a model from 'rulerec fit'. By default, the movie sample.",
            metavar="FILE",
            readable=False,
        ),
    ] = None
    sample: Annotated[
        Literal["movies", "supermarket", "shop", "toy"] | None,
        option("movies, supermarket, shop or toy, in place of FILE.", metavar="NAME"),
    ] = None


@dataclass
class Reading:
    """The arguments of `read_ratings`, under the same names but for those in `READER_NAMES`."""

    items: Annotated[Path | None, _reading("A table of item titles and attributes.", metavar="FILE")] = None
    orders: Annotated[Path | None, _reading("A table that names each order's customer.", metavar="FILE")] = (
        None
    )
    currency: Annotated[str | None, _reading("What the money is in, such as € or EUR.")] = None
    products_only: Annotated[
        bool | None, _reading_switch("Leave out postage, fees and the like.", "--products-only")
    ] = None
    like_threshold: Annotated[float | None, _reading("The least rating or count that is a like.")] = None
    shape: Annotated[
        Literal["long", "baskets", "wide", "transposed", "attributes"] | None,
        _reading("long, baskets, wide, transposed or attributes.", metavar="NAME"),
    ] = None
    header: Annotated[bool | None, _reading_switch("Whether the first row names the columns.")] = None
    skip_lines: Annotated[int | None, _reading("How many lines stand above the table.")] = None
    user_column: Annotated[str | None, _reading("The column of users: a name, or a number from 1.")] = None
    item_column: Annotated[str | None, _reading("The column of items.")] = None
    rating_column: Annotated[str | None, _reading("The column of ratings or counts, or 'none'.")] = None
    time_column: Annotated[str | None, _reading("The column of dates, or 'none'.")] = None
    order_column: Annotated[str | None, _reading("The column of order numbers, or 'none'.")] = None
    quantity_column: Annotated[str | None, _reading("The column of quantities, or 'none'.")] = None
    price_column: Annotated[str | None, _reading("The column of unit prices, or 'none'.")] = None
    total_column: Annotated[str | None, _reading("The column of each line's total, or 'none'.")] = None
    role: Annotated[
        list[str] | None,
        _several("COLUMN=ROLE: title, category, status, event, cancelled, currency or group."),
    ] = None
    id_column: Annotated[
        bool | None, _reading_switch("Whether column 1 names the baskets or matrix rows.")
    ] = None
    fill_down: Annotated[bool | None, _reading_switch("Whether a blank user is the one above.")] = None
    ignore: Annotated[list[str] | None, _several("A column to skip.")] = None
    split_items: Annotated[str | None, _reading("What separates several items in a cell, or 'none'.")] = None
    values: Annotated[
        Literal["ratings", "counts"] | None,
        _reading("Whether the numbers are ratings or counts.", metavar="NAME"),
    ] = None
    missing: Annotated[list[str] | None, _several("A value that means blank, such as 99.")] = None
    no_missing: Annotated[bool | None, _reading_switch("No value means blank.", "--no-missing")] = None
    guests: Annotated[list[str] | None, _several("An id that stands for any guest.")] = None
    no_guests: Annotated[bool | None, _reading_switch("Every id is one customer.", "--no-guests")] = None
    drop: Annotated[list[str] | None, _several("A status or action whose rows do not count.")] = None
    no_drop: Annotated[bool | None, _reading_switch("Rows of every status count.", "--no-drop")] = None
    dislikes: Annotated[list[str] | None, _several("An action that is a dislike.")] = None
    no_dislikes: Annotated[bool | None, _reading_switch("No action is a dislike.", "--no-dislikes")] = None
    day_first: Annotated[
        bool | None, _reading_switch("Whether 01/02/2024 is in February.", "--day-first/--month-first")
    ] = None
    thousands: Annotated[str | None, _reading("What groups digits: a comma, a dot or 'none'.")] = None
    overlap: Annotated[
        Literal["last", "all"] | None,
        _reading("Of a row that several files hold, count the last or all.", metavar="NAME"),
    ] = None
    separator: Annotated[str | None, _reading("What separates cells: characters, 'tab' or 'space'.")] = None
    encoding: Annotated[str | None, _reading("For text that is not UTF-8, such as cp1252.")] = None
    items_encoding: Annotated[str | None, _reading("The item table's encoding, if it differs.")] = None
    sheet: Annotated[list[str] | None, _several("A sheet of a workbook.")] = None
    member: Annotated[list[str] | None, _several("A file in a zip or folder.")] = None

    def arguments(self) -> dict[str, Any]:
        """As `read_ratings` takes them, and as JSON can hold them."""
        arguments: dict[str, Any] = {}
        for name, value in given(self).items():
            if name.startswith("no_"):  # an empty list
                emptied = name.removeprefix("no_")
                if getattr(self, emptied):
                    raise SettingError(f"Give --{emptied} or --no-{emptied}, not both.")
                arguments[emptied] = []
            elif name == "role":
                if not all("=" in pair for pair in value):
                    raise SettingError("--role takes a column and its role, as in --role Stage=status.")
                arguments["roles"] = dict(pair.rsplit("=", 1) for pair in value)
            elif isinstance(value, Path):
                arguments[name] = str(value.absolute())
            else:
                arguments[READER_NAMES.get(name, name)] = value
        return arguments


# Where an option of the command is named otherwise than the reader's argument.
READER_NAMES = {
    **{f"{name}_column": name for name in COLUMN_OPTIONS},
    "role": "roles",
    "split_items": "split",
}


@dataclass
class Settings:
    """The fields of the models and of their policies, under the same names."""

    suggest: Annotated[
        bool | None, _setting("Use nrr, with settings that fit the data.", "--suggest", metavar="")
    ] = None
    policy: Annotated[
        Literal["imsapriori", "msapriori", "apriori", "adaptive"] | None,
        _setting("imsapriori, msapriori, apriori or adaptive.", metavar="NAME", case_sensitive=False),
    ] = None
    least_support: Annotated[float | None, _setting("The lowest minimum support, such as 0.19.")] = None
    alpha: Annotated[float | None, _setting("IMSApriori: from 0 to 1; higher is stricter.")] = None
    statistic: Annotated[
        Literal["mean", "median", "mode", "max"] | None,
        _setting("IMSApriori: mean, median, mode or max.", metavar="NAME"),
    ] = None
    beta: Annotated[float | None, _setting("MSApriori: the share of an item's own support.")] = None
    min_support: Annotated[float | None, _setting("Apriori: one minimum support for all items.")] = None
    min_rules: Annotated[int | None, _setting("Adaptive: the fewest rules in a set.")] = None
    max_rules: Annotated[int | None, _setting("Adaptive: the most rules in a set.")] = None
    max_length: Annotated[int | None, _setting("The most items in a rule; 0 for no limit.", min=0)] = None
    min_count: Annotated[int | None, _setting("The fewest people behind a rule.")] = None
    n_learn: Annotated[int | None, _setting("nrr: the neighbors that rules are mined from.")] = None
    n_predict: Annotated[int | None, _setting("nrr: the neighbors whose rules are consulted.")] = None
    n_neighbors: Annotated[int | None, _setting("knn and weighted: the neighbors to ask.")] = None
    similarity: Annotated[
        Literal["shared", "pearson", "corated", "cosine"] | None,
        _setting("shared, pearson, corated or cosine.", metavar="NAME"),
    ] = None
    min_overlap: Annotated[int | None, _setting("corated: the fewest items in common.")] = None
    penalty: Annotated[float | None, _setting("weighted and ease: by default found by validation.")] = None
    rules: Annotated[Path | None, _setting("Business rules, as a YAML file.", metavar="FILE")] = None


def given(group: Any) -> dict[str, Any]:
    """The options of a group that the user set."""
    return {name: value for name, value in vars(group).items() if value not in (None, [])}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a whole group as one parameter, while Typer sees each of its fields."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    groups: dict[str, Any] = {}
    own, spread = [], []
    for name, parameter in inspect.signature(command).parameters.items():
        if not is_dataclass(parameter.annotation):
            own.append(parameter.replace(kind=keyword))
            continue
        groups[name] = parameter.annotation
        for field in fields(parameter.annotation):
            spread.append(
                inspect.Parameter(field.name, keyword, default=field.default, annotation=field.type)
            )

    @functools.wraps(command)
    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})
        command(**values)

    run.__signature__ = inspect.Signature([*own, *spread])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *spread]}
    return run
