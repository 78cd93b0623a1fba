"""The commands about items: related, bundles and contrast."""

# ruff: noqa: PLC0415

from pathlib import Path
from typing import Annotated

import rulerec as rr
from rulerec.cli import inputs, terminal
from rulerec.cli.commands.shared import command
from rulerec.cli.options import ByAttribute, ByOrder, Data, Reading, Top, option, switch
from rulerec.cli.output import Output, columns_in_words

_RELATED_COLUMNS = ["source_id", "source_title", "item_id", "title", "count", "antecedent_count"]
_BUNDLE_COLUMNS = ["titles", "orders", "expected", "revenue", "attach_rate", "partial_orders", "verdict"]
_CONTRAST_COLUMNS = ["titles", "share_a", "share_b", "excess_a", "excess_b", "higher_in", "verdict"]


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
    from rulerec.mining.rule_counts import like_them
    from rulerec.models.business.steering import Steering

    if rules and by_attribute:
        raise rr.SettingError("Business rules are about items. Leave out --rules or --by-attribute.")
    source = inputs.open_data(data, reading, out.output, rules)
    obeyed = None if by_attribute else source.business_rules(rules)
    if obeyed:
        Steering.bind(obeyed, source.ratings)  # refuses a rule that names what the data lacks
    ratings = inputs.counted(source.ratings, by_order, by_attribute)
    item_id = None if item is None else inputs.find_item(ratings, item)
    with terminal.progress("Counting") as progress:
        found = rr.related(
            ratings,
            item_id,
            n=n,
            instead=instead,
            reverse=reverse,
            same_category=same_category,
            variants=variants,
            stopped=stopped,
            rules=obeyed,
            progress=progress,
        )

    if item_id is not None:
        holders = ratings.words.count_users(int(ratings.like_counts[ratings.item_index(item_id)]))
        relation = "takes the place of" if instead else "leads to" if reverse else "goes with"
        out.tell(f"What {relation} {ratings.label(item_id)} ({holders}):", "")
    out.emit(
        [found], columns_in_words(ratings, *_RELATED_COLUMNS, "confidence", "expected", "excess", "verdict")
    )
    if found.empty:
        terminal.note(f"No pair is {'clearly less' if instead else 'more'} common than chance would have it.")
    elif out.is_for_a_person:
        out.tell("", f"Expected is the count that {like_them(ratings.words.users)} would give by chance.")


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
    from rulerec.discover.bundles import MOSTLY

    ratings = inputs.open_data(data, reading, out.output).ratings
    if ratings.has_users and not ratings.has_orders:
        period = "" if ratings.time_span is None else " of one day"
        terminal.note(
            f"This data names no orders, so a {ratings.words.user}'s items{period} count as one order."
        )
    with terminal.progress("Searching"):
        found = rr.bundles(ratings, out.limit(top) or 100, by=by)
    shown = columns_in_words(ratings, *_BUNDLE_COLUMNS)(found)
    shown.loc[found["top_buyer_share"] > MOSTLY, "verdict"] += ", mostly one buyer"
    if "revenue" in shown:
        shown["revenue"] = shown["revenue"].round().astype(int)
    out.emit([found], lambda _: shown)
    if found.empty:
        terminal.note("No items share orders more often than chance would have it.")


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
    top: Top = None,
) -> None:
    """List the items and pairs that differ between two groups, such as weekends and weekdays."""
    from rulerec.discover.sides import ways_to_compare
    from rulerec.mining.rule_counts import CHANCE

    source = inputs.open_data(data, reading, out.output)
    ratings = inputs.counted(source.ratings, by_order, by_attribute)
    if by is None:
        ways = ", ".join(ways_to_compare(ratings))
        raise rr.SettingError(
            f"Say what to compare with --by, one of: {ways}."
            if ways
            else "This data has no columns or dates to compare by."
        )
    with terminal.progress("Comparing"):
        sides = rr.sides(ratings, by, value)
        found = rr.contrast(sides.a, sides.b, out.limit(top))
    a, b = (f"{name} ({ratings.words.count_users(side.n_users)})" for side, name in [sides[::2], sides[1::2]])
    out.tell(f"A is {a}, and B is {b}. A pair's excess is its count over the one expected by chance.", "")
    out.emit([found], columns_in_words(ratings, *_CONTRAST_COLUMNS))
    if (found["verdict"] == CHANCE).all():
        terminal.note("Nothing differs by more than chance would have it.")
