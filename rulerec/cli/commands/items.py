"""The commands about items, and their options."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

from typing import Annotated

from rulerec.cli import destination
from rulerec.cli.commands.shared import (
    ByOrder,
    command,
    open_data,
)
from rulerec.cli.options import Data, Output, Reading, option, switch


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
    reverse: Annotated[bool, switch("List what leads to the item.", "--reverse")] = False,
    same_category: Annotated[bool, switch("List items of its own genre or category.")] = True,
    variants: Annotated[bool, switch("List the same product in other colors.")] = True,
) -> None:
    """List what goes with an item, or with each item of the catalog."""
    destination.check_table(out)
    source = open_data(data, reading, out.output)
    from rulerec.cli import item_lists

    ratings = item_lists.counted(source.ratings, by_order)
    item_lists.related(
        ratings, item, out, n=n, reverse=reverse, same_category=same_category, variants=variants
    )


@command
def bundles(
    data: Data,
    reading: Reading,
    out: Output,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or 100.", "--top", "-n", min=1)
    ] = None,
) -> None:
    """List sets of items that are ordered together, with their revenue."""
    destination.check_table(out)
    source = open_data(data, reading, out.output)
    from rulerec.cli import item_lists

    item_lists.bundles(source.ratings, top, out)
