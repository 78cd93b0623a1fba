"""The usual names of columns, compared without letter case, spaces or punctuation."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache

from rulerec.data.words import Who


def _ids(nouns: str) -> list[str]:
    endings = ("id", "ids", "no", "nr", "num", "nbr", "number", "nummer", "code", "key", "idx", "index")
    return [name for noun in nouns.split() for name in (*(noun + end for end in endings), "id" + noun)]


def _named(nouns: str) -> list[str]:
    return [noun + end for end in ("", "name", "title", "description") for noun in nouns.split()]


_USERS = "user customer cust client member reviewer visitor shopper buyer account person reader listener"
_USERS += " rater critic respondent participant student"
_ORDERS = "order salesorder transaction invoice basket receipt bill cart session ticket trans txn"
_ORDERS += " orden pedido bestell commande"
_ITEMS = "item product movie film book song track article anime game joke recipe business artist prod"
_EVENTS = "rating review purchase event order invoice transaction sale created"
_LISTS = ["items", "products", "itemlist", "productlist", "itemset", "itemspurchased"]
_TITLES = ["title", *_named(_ITEMS)[len(_ITEMS.split()) :], "description", "lineitemname", "bezeichnung"]
_EMAILS = ["customeremail", "email", "emailaddress", "billingemail", "buyeremail"]
_QUANTITIES = "quantity qty quantityordered orderquantity lineitemquantity units unitssold quantitypurchased"
_QUANTITIES += " netquantity purchases purchasecount orderqty productqty prodqty transactionqty qtyordered"
_QUANTITIES += " pcs pieces menge anzahl quantité cantidad quantidade quantità aantal"
_PRICES = (
    "unitprice lineitemprice priceeach priceperunit priceunit itemprice itemcost productprice price avgprice"
)
_LINE_TOTALS = "netsales netamount linetotal itemtotal itemsubtotal salesvalue salesamount sales revenue"
_LINE_TOTALS += " totalprice totalamount total amount"
_ATTRIBUTES = "genres genre category categories productcategory itemcategory categoryname categorycode"
_ATTRIBUTES += " subcategory productsubclass producttype productline brand department"
_COUNTS = "amount count counts plays playcount listens listencount clicks views"
_ITEM_IDS = _ids(_ITEMS + " stock producto produto produit artikel")
_ITEM_IDS += ["iid", "sku", "isbn", "asin", "asins", "ean", "upc", "lineitemsku", "skuid", "productsku"]
_ITEM_IDS += ["listingid"]

# Within a role, the earlier name wins.
ROLES = {
    "user": [
        "customeruniqueid",
        *_ids(_USERS + " cliente kunden"),
        "uid",
        "buyerusername",
        *_named(_USERS),
        "users",
        "customers",
        *_EMAILS,
    ],
    "order": [*_ids(_ORDERS), "tid", *_ORDERS.split(), "transactions"],
    "item": [*_ITEM_IDS, *_ITEMS.split(), *_LISTS, *_TITLES],
    "title": [*_TITLES, *_ITEMS.split()],
    "rating": [
        *("rating", "ratings", "stars", "starrating", "userrating", "myrating", "yourrating"),
        *("reviewrating", "reviewscore"),
        *(noun + "rating" for noun in _ITEMS.split()),
        *("score", "overall", "grade", "vote", "rate", "liked", "like"),
    ],
    "count": [*_QUANTITIES.split(), *_COUNTS.split()],
    "value": ["value", "weight"],  # stars or counts: the numbers decide
    "time": [
        *("timestamp", "datetime", "date", "unixreviewtime", "ratedat", "createdat", "eventtime", "ts"),
        *(noun + end for noun in _EVENTS.split() for end in ("timestamp", "datetime", "date")),
        *("orderpurchasetimestamp", "transactiontime", "datecreated", "time"),
    ],
    "attribute": _ATTRIBUTES.split(),
}
_KNOWN = {name for names in ROLES.values() for name in names}
# These tell nothing of a table's shape, since a matrix may have them too.
ROLES |= {
    "quantity": _QUANTITIES.split(),
    "price": _PRICES.split(),
    "total": _LINE_TOTALS.split(),
}
ROW_NAMES = ("", "id", "name", "yourname", "fullname")
# Also as spreadsheets write them in German, French, Spanish, Italian and Dutch.
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "gesamtergebnis", "somme"}
_TOTALS |= {"totalgénéral", "totalgeneral", "totale", "totaal"}
_MARGINS = {"all", "count", "median", "mittelwert", "durchschnitt", "moyenne", "promedio", "gemiddelde"}
_MARGINS |= {word + noun for word in ("average", "avg", "mean") for noun in ("", "rating", "score")}


@lru_cache(4096)
def key(name: str) -> str:
    """A name as it is compared: "Customer ID" is "customer_id:token", and "Sum of Qty" is "Qty"."""
    name = re.sub("^count of .*", "count", unicodedata.normalize("NFC", name).casefold())
    return re.sub(r"^sum of |^reviews\.(?!title)|\(.*\)|:(token|float)$|[\W_]", "", name)


def says(name: str, pattern: str) -> bool:
    """Whether a word of a name fits a regular expression. "grossAmt" and "GROSS_AMT" are both two words."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z0-9])", " ", name).casefold()
    return bool(re.search(rf"\b({pattern})\b", words))


def find(role: str, names: Sequence[str], taken: Collection[int | None] = ()) -> int | None:
    """The position of the column that fits a role best."""
    positions = {key(name): index for index, name in reversed(list(enumerate(names))) if index not in taken}
    return next((positions[name] for name in ROLES[role] if name in positions), None)


def find_owner(names: Sequence[str]) -> int | None:
    """The position of the column of users, or else of orders."""
    users = find("user", names)
    return find("order", names) if users is None else users


def has_role(name: str, *roles: str) -> bool:
    """Whether a name is usual for one of these roles, or without any, for a long table's columns."""
    return any(key(name) in ROLES[role] for role in roles) if roles else key(name) in _KNOWN


def names_user_and_item(cells: Sequence[str]) -> bool:
    """Whether a row names a user or an order, and an item."""
    keys = set(map(key, cells))
    return not keys.isdisjoint(ROLES["user"] + ROLES["order"]) and not keys.isdisjoint(ROLES["item"])


def names_a_list(name: str) -> bool:
    """Whether a column's cells may each list several items."""
    return key(name) in _LISTS


def is_item_id(name: str) -> bool:
    """Whether a column holds the codes of items, not their titles."""
    return key(name) in _ITEM_IDS


# What a cell must be like for `is_margin` to hold. It lets a long column be searched at once.
MAY_BE_MARGIN = r"\W*(" + "|".join(r"\W*".join(word) for word in sorted(_TOTALS | _MARGINS)) + r"|```)\W*"


def is_total(text: str) -> bool:
    """Whether this labels a last line that is not data. ``` ends a table copied from Markdown."""
    return text == "```" or key(text) in _TOTALS


def is_margin(text: str) -> bool:
    """Whether this labels a row or column that sums up a matrix."""
    return is_total(text) or key(text) in _MARGINS


def who(user: str, item: str = "") -> Who:
    """What to call the users, by the names of the columns of users and items."""
    if has_role(user, "order"):
        return "baskets"
    if key(user).startswith(("cust", "shopper", "buyer")):
        return "customers"
    return "viewers" if key(item).startswith(("movie", "film")) else "users"


def find_title(names: Sequence[str], item: int, taken: Collection[int]) -> int | None:
    """The column of titles. Beside Place_Id, Place_Name comes before a Description."""
    stem = re.sub("(id|code|no|nr|number|key)$", "", key(names[item]))
    own = (index for index, name in enumerate(names) if key(name) in (stem + "name", stem + "title"))
    return next((index for index in own if index not in taken), find("title", names, taken))
