"""The commands about items, and their options."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

from pathlib import Path
from typing import Annotated

from rulerec.cli import destination
from rulerec.cli.commands.shared import ByOrder, command, open_data
from rulerec.cli.options import Data, Output, Reading, option, switch

ByAttribute = Annotated[
    str | None,
    option("Count the values of an item attribute, such as category, and not items.", metavar="NAME"),
]


@command
def related(
    data: Data,
    reading: Reading,
    out: Output,
    item: Annotated[
        str | None, option("An id or words of a title. By default, the whole catalog.", "--item", "-i")
    ] = None,
    n: Annotated[int, option("The most rows for one item.", "--n", "-n", min=1)] = 10,
    by_order: ByOrder = False,
    by_attribute: ByAttribute = None,
    instead: Annotated[bool, switch("List what is taken in the item's place.", "--instead")] = False,
    reverse: Annotated[bool, switch("List what leads to the item.", "--reverse")] = False,
    same_category: Annotated[bool, switch("List items of its own genre or category.")] = True,
    variants: Annotated[bool, switch("List the same product in other colors.")] = True,
    stopped: Annotated[bool, switch("Also list products that have stopped selling.", "--stopped")] = False,
    rules: Annotated[
        Path | None, option("Business rules to obey, as a YAML file. By default, as saved.", metavar="FILE")
    ] = None,
) -> None:
    """List what goes with an item, or with each item of the catalog."""
    destination.check_table(out)
    source = open_data(data, reading, out.output, rules)
    from rulerec.cli import item_lists

    item_lists.related(
        item_lists.counted(source.ratings, by_order, by_attribute),
        item,
        out,
        n=n,
        instead=instead,
        reverse=reverse,
        same_category=same_category,
        variants=variants,
        stopped=stopped,
        rules=item_lists.rules_to_obey(source, rules, by_attribute),
    )


@command
def bundles(
    data: Data,
    reading: Reading,
    out: Output,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or 100.", "--top", "-n", min=1)
    ] = None,
    by: Annotated[
        str, option("What ranks them: excess_low, revenue or orders.", metavar="NAME")
    ] = "excess_low",
) -> None:
    """List sets of items that are ordered together, with their revenue."""
    destination.check_table(out)
    source = open_data(data, reading, out.output)
    from rulerec.cli import item_lists

    item_lists.bundles(source.ratings, by, top, out)


@command
def contrast(
    data: Data,
    reading: Reading,
    out: Output,
    by: Annotated[
        str | None, option("A column of the file, or weekend, 'time of day', month or date.", metavar="NAME")
    ] = None,
    value: Annotated[
        list[str] | None,
        option("What the first group has, such as France or Morning; for date, the day. Repeatable."),
    ] = None,
    by_order: ByOrder = False,
    by_attribute: ByAttribute = None,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or all.", "--top", "-n", min=1)
    ] = None,
) -> None:
    """List the items and pairs that differ between two groups, such as weekends and weekdays."""
    destination.check_table(out)
    source = open_data(data, reading, out.output)
    from rulerec.cli import item_lists

    item_lists.contrast(item_lists.counted(source.ratings, by_order, by_attribute), by, value, top, out)
