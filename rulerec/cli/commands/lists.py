"""The commands about people's lists, and their options."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

from pathlib import Path
from typing import Annotated, Literal

from rulerec.cli import destination, terminal
from rulerec.cli.commands.shared import (
    Length,
    OneMethod,
    OneUser,
    Repeats,
    command,
    open_data,
)
from rulerec.cli.options import Data, Output, Reading, Settings, Workers, option, switch
from rulerec.core.errors import SettingError
from rulerec.core.files import write_bytes


@command
def recommend(
    data: Data,
    reading: Reading,
    settings: Settings,
    workers: Workers,
    out: Output,
    user: Annotated[
        list[str] | None, option("A user's id. Repeatable.", "--user", "-u", metavar="ID")
    ] = None,
    everyone: Annotated[bool, switch("Every user, which is the default without --user.", "--all")] = False,
    n: Length = 10,
    reasons: Annotated[bool, switch("A sentence on why, for each item.")] = True,
    repeats: Repeats = None,
    mailing: Annotated[
        bool, switch("Add the columns new_or_again, source and customer_reason.", "--mailing")
    ] = False,
    wide: Annotated[
        bool, switch("A mailing with one row for each user, and the item table's columns.", "--wide")
    ] = False,
    method: OneMethod = None,
) -> None:
    """List the top items for one user or for all, with reasons."""
    if user and everyone:
        raise SettingError("Give --user or --all, not both.")
    destination.check_table(out)
    source = open_data(data, reading, out.output, settings.rules)
    from rulerec.cli import lists, models

    model = models.listing(source, method, settings, repeats)
    lists.recommend(model, user, n, workers, out, reasons=reasons, mailing=mailing, wide=wide)


@command
def explain(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: OneUser = None,
    item: Annotated[
        str | None, option("An id or words of a title. By default, the top item.", "--item", "-i")
    ] = None,
    by: Annotated[
        Literal["item", "rule", "neighbor", "evidence"],
        option("How to group the rows that add up to the score."),
    ] = "item",
    n: Length = 10,
    repeats: Repeats = None,
    method: OneMethod = None,
) -> None:
    """Take an item's score apart, or say why the item is not recommended."""
    destination.check_table(out)
    source = open_data(data, reading, out.output, settings.rules)
    from rulerec.cli import lists, models

    lists.explain(models.listing(source, method, settings, repeats), user, item, by, n, out)


@command
def neighbors(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: OneUser = None,
    method: OneMethod = None,
) -> None:
    """List the users most like one user."""
    destination.check_table(out)
    source = open_data(data, reading, out.output, settings.rules)
    from rulerec.cli import lists, models

    lists.neighbors(models.fitted(source, method, settings), user, out)


@command
def report(
    data: Data,
    reading: Reading,
    settings: Settings,
    user: OneUser = None,
    output: Annotated[
        Path | None, option("By default, report.html.", "--output", "-o", metavar="FILE")
    ] = None,
    n: Length = 10,
    repeats: Repeats = None,
    method: OneMethod = None,
) -> None:
    """Write one user's list, reasons, neighbors and EFIG as an HTML file that opens offline."""
    path = destination.page_path(output, "report.html")
    source = open_data(data, reading, path, settings.rules)
    from rulerec.cli import inputs, models
    from rulerec.data.taste import user_name
    from rulerec.viz.handouts.report import report_html

    user_id = inputs.user_or_starter(source.ratings, user)
    write_bytes(report_html(models.listing(source, method, settings, repeats), user_id, n).encode(), path)
    terminal.note(f"Wrote the report for {user_name(user_id, source.ratings)} to {path}.")
