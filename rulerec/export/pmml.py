"""Rules as a PMML 4.4 association model."""

from collections.abc import Iterator
from itertools import chain
from xml.sax.saxutils import quoteattr

import pandas as pd

from rulerec.core.arrays import Id
from rulerec.core.errors import DataError, SettingError
from rulerec.data.ids import id_text, in_order
from rulerec.data.ratings import Ratings
from rulerec.export.columns import NOT_XML, xml_text

_COLUMNS = ["antecedents", "consequents", "support", "confidence", "lift", "leverage", "count"]

_OPENING = """\
<?xml version="1.0" encoding="UTF-8"?>
<PMML xmlns="http://www.dmg.org/PMML-4_4" version="4.4">
<Header description="Association rules"><Application name="rulerec"/></Header>
<DataDictionary numberOfFields="2">
  <DataField name="transaction" optype="categorical" dataType="string"/>
  <DataField name="item" optype="categorical" dataType="string"/>
</DataDictionary>
<AssociationModel functionName="associationRules" numberOfTransactions="{transactions}" \
minimumSupport="{support!r}" minimumConfidence="{confidence!r}" numberOfItems="{items}" \
numberOfItemsets="{itemsets}" numberOfRules="{rules}">
<MiningSchema>
  <MiningField name="transaction" usageType="group"/>
  <MiningField name="item" usageType="active"/>
</MiningSchema>"""


def pmml_bytes(rules: pd.DataFrame, ratings: Ratings | None = None) -> bytes:
    """The rules as a file. An item's value is its id. With `ratings`, its mappedValue is its title."""
    if not isinstance(rules, pd.DataFrame) or not set(_COLUMNS) <= set(rules.columns):
        raise SettingError(
            "PMML needs a table of rules, such as model.rules(42). Convert mlxtend's with rr.from_mlxtend."
        )
    return "\n".join(_lines(rules, ratings)).encode()


def _lines(rules: pd.DataFrame, ratings: Ratings | None) -> Iterator[str]:
    """The document: items, then itemsets that refer to them by number, then rules that refer to those."""
    sides = dict.fromkeys(chain(rules["antecedents"], rules["consequents"]))
    itemsets = {itemset: number for number, itemset in enumerate(sides, 1)}
    items = {item: number for number, item in enumerate(in_order(set(chain.from_iterable(sides))), 1)}
    yield _OPENING.format(
        transactions=_transactions(rules),
        support=float(min(rules["support"], default=0)),
        confidence=float(min(rules["confidence"], default=0)),
        items=len(items),
        itemsets=len(itemsets),
        rules=len(rules),
    )
    for item, number in items.items():
        title = "" if ratings is None else f" mappedValue={quoteattr(xml_text(ratings.label(item)))}"
        yield f'<Item id="{number}" value={_value(item)}{title}/>'
    for itemset, number in itemsets.items():
        references = sorted(items[item] for item in itemset)
        members = "".join(f'<ItemRef itemRef="{reference}"/>' for reference in references)
        yield f'<Itemset id="{number}" numberOfItems="{len(itemset)}">{members}</Itemset>'
    rows = zip(*(rules[name].tolist() for name in _COLUMNS), strict=True)
    for number, (left, right, support, confidence, lift, leverage, _) in enumerate(rows, 1):
        yield (
            f'<AssociationRule id="{number}" antecedent="{itemsets[left]}" consequent="{itemsets[right]}" '
            f'support="{support!r}" confidence="{confidence!r}" lift="{lift!r}" leverage="{leverage!r}"/>'
        )
    yield "</AssociationModel>\n</PMML>\n"


def _transactions(rules: pd.DataFrame) -> int:
    """How many transactions the rules were counted among, from a count and its share."""
    counted = rules[rules["count"] > 0]
    return round(counted["count"].max() / counted["support"].max()) if len(counted) else 0


def _value(item: Id) -> str:
    """An id as a quoted attribute. It is never altered, since a PMML engine matches on it."""
    text = id_text(item)
    if NOT_XML.search(text):
        raise DataError(f"The item id {text!r} has a character that XML forbids. Export as CSV or Parquet.")
    return quoteattr(text)
