"""The options that commands share, each declared once as a field of a group."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

Method = Literal["nrr", "weighted", "global", "knn", "popular", "ease", "random"]
METHODS: tuple[str, ...] = get_args(Method)


def option(about: str, *flags: str, metavar: str | None = None, **more: Any) -> Any:
    return typer.Option(*flags, help=about, metavar=metavar, **more)


_reading = functools.partial(option, rich_help_panel="Reading the file (worked out unless given)")
_setting = functools.partial(
    option, rich_help_panel="Settings (the paper's, or the saved model's, unless given)"
)
_writing = functools.partial(option, rich_help_panel="Output")


@dataclass
class Data:
    file: Annotated[
        Path | None,
        typer.Argument(
            help="Ratings, purchases or baskets, or a model from 'rulerec fit'. By default, the movie sample.",
            metavar="FILE",
            readable=False,
        ),
    ] = None
    sample: Annotated[
        Literal["movies", "shop", "toy"] | None,
        option("movies, shop or toy, in place of FILE.", metavar="NAME"),
    ] = None


@dataclass
class Reading:
    """The arguments of `read_ratings`, under the same names but for those in `_RENAMED`."""

    items: Annotated[Path | None, _reading("A table of item titles and attributes.", metavar="FILE")] = None
    like_threshold: Annotated[float | None, _reading("The least rating or count that is a like.")] = None
    shape: Annotated[
        Literal["long", "baskets", "wide", "transposed"] | None,
        _reading("long, baskets, wide or transposed.", metavar="NAME"),
    ] = None
    header: Annotated[bool | None, _reading("Whether the first row names the columns.")] = None
    skip_lines: Annotated[int | None, _reading("How many lines stand above the table.")] = None
    user_column: Annotated[str | None, _reading("Users, customers or orders: a name or a number from 1.")] = (
        None
    )
    item_column: Annotated[str | None, _reading("The column of items.")] = None
    rating_column: Annotated[str | None, _reading("The column of ratings or counts, or 'none'.")] = None
    time_column: Annotated[str | None, _reading("The column of dates, or 'none'.")] = None
    id_column: Annotated[bool | None, _reading("Whether column 1 names the baskets or matrix rows.")] = None
    ignore: Annotated[list[str] | None, _reading("A column to skip. Repeatable.", metavar="<str>")] = None
    split_items: Annotated[str | None, _reading("What separates several items in a cell, or 'none'.")] = None
    values: Annotated[
        Literal["ratings", "counts"] | None,
        _reading("Whether the numbers are ratings or counts.", metavar="NAME"),
    ] = None
    missing: Annotated[
        list[str] | None, _reading("A value that means blank, such as 99. Repeatable.", metavar="<str>")
    ] = None
    no_missing: Annotated[bool | None, _reading("No value means blank.", "--no-missing")] = None
    day_first: Annotated[
        bool | None, _reading("Whether 01/02/2024 is in February.", "--day-first/--month-first")
    ] = None
    separator: Annotated[str | None, _reading("What separates cells: characters, 'tab' or 'space'.")] = None
    encoding: Annotated[str | None, _reading("For text that is not UTF-8, such as cp1252.")] = None
    items_encoding: Annotated[str | None, _reading("The item table's encoding, if it differs.")] = None
    sheet: Annotated[str | None, _reading("The sheet of a workbook.")] = None
    member: Annotated[str | None, _reading("The file in a zip or folder.")] = None

    def arguments(self) -> dict[str, Any]:
        """As `read_ratings` takes them, and as JSON can hold them."""
        arguments = {_RENAMED.get(name, name): value for name, value in given(self).items()}
        if arguments.pop("no_missing", None):
            if self.missing:
                raise typer.BadParameter("Give --missing or --no-missing, not both.")
            arguments["missing"] = []
        return arguments | ({"items": str(self.items.absolute())} if self.items else {})


_RENAMED = {f"{name}_column": name for name in ("user", "item", "rating", "time")} | {"split_items": "split"}


@dataclass
class Settings:
    """The fields of the models and of their policies, under the same names."""

    suggest: Annotated[bool | None, _setting("Start from NRR settings that fit the data.", "--suggest")] = (
        None
    )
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
    n_learn: Annotated[int | None, _setting("NRR: the neighbors that rules are mined from.")] = None
    n_predict: Annotated[int | None, _setting("NRR: the neighbors whose rules are consulted.")] = None
    n_neighbors: Annotated[int | None, _setting("knn and weighted: the neighbors to ask.")] = None
    similarity: Annotated[
        Literal["pearson", "corated", "cosine"] | None,
        _setting("pearson, corated or cosine.", metavar="NAME"),
    ] = None
    min_overlap: Annotated[int | None, _setting("corated: the fewest items in common.")] = None
    penalty: Annotated[float | None, _setting("weighted and ease: by default found by validation.")] = None
    rules: Annotated[Path | None, _setting("Business rules, as a YAML file.", metavar="FILE")] = None


@dataclass
class Output:
    format: Annotated[
        Literal["table", "csv", "json"] | None, _writing("By default a table, or the suffix of --output.")
    ] = None
    output: Annotated[
        Path | None, _writing("A .csv, .xlsx, .parquet or .json file.", "--output", "-o", metavar="FILE")
    ] = None


@dataclass
class Workers:
    jobs: Annotated[int, option("Threads to use; -1 for one per core.")] = -1
    scheduler: Annotated[str | None, option("The address of a Dask cluster to run on.")] = None


def given(group: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(group).items() if value not in (None, [])}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


READING_FLAGS = {_RENAMED.get(field.name, field.name): flag(field.name) for field in fields(Reading)}
_OWN_OPTIONS = ["density", "folds", "max_users", "min_confidence", "split"]
OTHER_FLAGS = {name: flag(name) for name in [*vars(Settings()), *_OWN_OPTIONS]} | {"n_jobs": "--jobs"}


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a whole group as one parameter, while Typer sees each of its fields."""
    declared = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in declared.items() if is_dataclass(p.annotation)
    }
    spread = [
        inspect.Parameter(
            field.name, inspect.Parameter.KEYWORD_ONLY, default=field.default, annotation=field.type
        )
        for group in groups.values()
        for field in fields(group)
    ]
    own = [p.replace(kind=p.KEYWORD_ONLY) for name, p in declared.items() if name not in groups]

    @functools.wraps(command)
    def run(**values: Any) -> None:
        gathered = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        command(**gathered, **values)

    run.__signature__ = inspect.Signature([*own, *spread])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in [*own, *spread]}
    return run
