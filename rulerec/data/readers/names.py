"""The usual names of columns, compared without letter case, spaces or punctuation."""

import re
import unicodedata
from collections.abc import Sequence


def _ids(nouns: str) -> list[str]:
    endings = ("id", "ids", "no", "nr", "num", "number", "code", "key", "idx", "index")
    return [name for noun in nouns.split() for name in (*(noun + end for end in endings), "id" + noun)]


def _named(nouns: str) -> list[str]:
    return [noun + end for end in ("", "name", "title", "description") for noun in nouns.split()]


_USERS = "user customer cust client member reviewer visitor shopper buyer account person reader listener"
_USERS += " rater respondent participant"
_ORDERS = "order transaction invoice basket receipt bill cart session ticket trans txn"
_ITEMS = "item product movie film book song track article anime game joke recipe business artist prod"
_EVENTS = "rating review purchase event order invoice transaction created"
_LISTS = ["items", "products", "itemlist", "productlist", "itemset", "itemspurchased"]
_TITLES = ["title", *_named(_ITEMS)[len(_ITEMS.split()) :], "description", "lineitemname"]
_EMAILS = ["customeremail", "email", "emailaddress", "billingemail", "buyeremail"]
_ITEM_IDS = [*_ids(_ITEMS + " stock"), "iid", "sku", "isbn", "asin", "asins", "ean", "upc", "lineitemsku"]

# Within a role, the earlier name wins.
ROLES = {
    "user": [*_ids(_USERS), "uid", *_named(_USERS), "users", "customers", *_EMAILS],
    "order": [*_ids(_ORDERS), "tid", *_ORDERS.split(), "transactions"],
    "item": [*_ITEM_IDS, *_ITEMS.split(), *_LISTS, *_TITLES],
    "title": [*_TITLES, *_ITEMS.split()],
    "rating": [
        *("rating", "ratings", "stars", "starrating", "userrating", "myrating", "yourrating"),
        *("reviewrating", "reviewscore"),
        *(noun + "rating" for noun in _ITEMS.split()),
        *("score", "overall", "grade", "vote", "rate", "liked", "like"),
    ],
    "count": [
        *("quantity", "qty", "quantityordered", "orderquantity", "lineitemquantity", "units", "unitssold"),
        *("amount", "count", "counts", "plays", "playcount", "listens", "listencount", "clicks", "views"),
        *("purchases", "purchasecount", "quantitypurchased", "netquantity"),
    ],
    "amount": ["value", "weight"],  # stars or counts: the numbers decide
    "time": [
        *("timestamp", "datetime", "date", "unixreviewtime", "ratedat", "createdat", "eventtime", "ts"),
        *(noun + end for noun in _EVENTS.split() for end in ("timestamp", "datetime", "date")),
        "time",
    ],
    "attribute": ["genres", "genre", "category", "categories", "productcategory", "brand", "department"],
}
ROW_NAMES = ("", "id", "name", "yourname", "fullname")
TRAITS = ("age", "gender", "sex", "country", "year", "price")
# Also as spreadsheets write them in German, French, Spanish, Italian and Dutch.
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "gesamtergebnis", "somme"}
_TOTALS |= {"totalgénéral", "totalgeneral", "totale", "totaal"}
_MARGINS = {"all", "count", "median", "mittelwert", "durchschnitt", "moyenne", "promedio", "gemiddelde"}
_MARGINS |= {word + noun for word in ("average", "avg", "mean") for noun in ("", "rating", "score")}
_KNOWN = {name for names in ROLES.values() for name in names}
_HINTS = re.compile("rating|stars|score|quantit|qty")
_NEVER_RATINGS = re.compile("price|cost|total|discount|year|month|day|hour|^age$|zip|^unnamed|^index$|id$|^$")


def key(name: str) -> str:
    """ "Customer ID", "customer_id" and "customer_id:token" are one name. So are "Sum of Qty" and "Qty"."""
    name = re.sub("^count of .*", "count", unicodedata.normalize("NFC", name).casefold())
    return re.sub(r"^sum of |^reviews\.(?!title)|\(.*\)|:(token|float)$|[\W_]", "", name)


def find(role: str, names: Sequence[str], taken: Sequence[int | None] = ()) -> int | None:
    """The position of the column that fits a role best."""
    positions = {key(name): at for at, name in reversed(list(enumerate(names))) if at not in taken}
    return next((positions[name] for name in ROLES[role] if name in positions), None)


def has_role(name: str, *roles: str) -> bool:
    return any(key(name) in ROLES[role] for role in roles) if roles else key(name) in _KNOWN


def names_user_and_item(cells: Sequence[str]) -> bool:
    keys = set(map(key, cells))
    return not keys.isdisjoint(ROLES["user"] + ROLES["order"]) and not keys.isdisjoint(ROLES["item"])


def names_a_list(name: str) -> bool:
    return key(name) in _LISTS


def may_be_rating(name: str, in_orders: bool) -> bool:
    """Order lines have many numbers, so there the name must hint at a rating or a count."""
    return bool(_HINTS.search(key(name))) or not (in_orders or _NEVER_RATINGS.search(key(name)))


def buys(name: str) -> bool:
    return key(name).startswith(("cust", "shopper", "buyer"))


def is_item_id(name: str) -> bool:
    return key(name) in _ITEM_IDS


def is_total(text: str) -> bool:
    """The label of a last line that is not data. ``` ends a table copied from Markdown."""
    return text == "```" or key(text) in _TOTALS


def is_margin(text: str) -> bool:
    """The label of a row or column that sums up a matrix."""
    return is_total(text) or key(text) in _MARGINS
