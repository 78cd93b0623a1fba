"""The rules command, and its options."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

from typing import Annotated

from rulerec.cli import destination
from rulerec.cli.commands.shared import ByOrder, command, open_data
from rulerec.cli.options import Data, Output, Reading, Settings, option, switch


@command
def rules(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: Annotated[
        str | None, option("Whose rules. By default, everyone's.", "--user", "-u", metavar="ID")
    ] = None,
    item: Annotated[
        str | None, option("Only those with this item: an id or words of a title.", "--item", "-i")
    ] = None,
    by_order: ByOrder = False,
    by_attribute: Annotated[
        str | None, option("Rules between the values of an item attribute, such as category.", metavar="NAME")
    ] = None,
    itemsets: Annotated[bool, switch("List the frequent itemsets instead.", "--itemsets")] = False,
    min_confidence: Annotated[float, option("Leave out less confident rules.", min=0, max=1)] = 0.0,
    sort: Annotated[
        str | None, option("A measure, such as confidence, support, lift or excess.", metavar="NAME")
    ] = None,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or all.", "--top", "-n", min=1)
    ] = None,
    method: Annotated[str | None, option("Whose kind of rules.", "--method", "-m", metavar="NAME")] = None,
) -> None:
    """List the rules that hold, or a user's own. --output also takes .pmml, and .graphml for the EFIG."""
    destination.check_table(out, also=(".pmml", ".graphml"))
    source = open_data(data, reading, out.output, settings.rules)
    from rulerec.cli import rule_lists

    wanted = rule_lists.Wanted(itemsets, item, min_confidence, sort, top, by_order, by_attribute)
    rule_lists.rules(source, method, user, settings, wanted, out)
