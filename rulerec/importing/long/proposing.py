"""Proposes the reading of a long table: a role for each column, and how its cells are written."""

import numpy as np

from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.importing import ids, names, values
from rulerec.importing.body import Body
from rulerec.importing.cells import NO_ID, Column, matches
from rulerec.importing.entries import list_mark
from rulerec.importing.fields import Field
from rulerec.importing.long import dates, money, people, ratings, statuses
from rulerec.importing.long.lines import Lines, codes_of, share_constant
from rulerec.importing.options import COLUMN_OPTIONS, NONE, Reading
from rulerec.importing.questions import AmbiguousFileError, quoted

# Words that put a column first among the answers, where none has a usual name.
_HINTS = {
    "user": r"user\w*|usuario|cust\w*|client\w*|kunde\w*|member\w*|matricula|person\w*|e ?mail|buyer|house\w*|card",
    "item": r"item\w*|prod\w*|arti[ckg]\w*|ware|title|titulo|sku|barcode|barras|place\w*|venue\w*|course\w*",
}
_SAYS_ID = r"id|key|no|nr|nbr|number|code|ref|e ?mail|kunde|cliente|usuario"
_MOST_GROUPS = 50
_GROUPS = "country|region|state|province|city|channel|segment|store|branch|market|gender|sex|age|method"
_PERSONAL = (
    r"\w*name|e ?mail|\w*phone|mobile|tel|fax|address\d?|addr|street|zip\w*|post\w*|ip|iban|card|ssn|passport|contact"
    r"|company|\w*person|rep|employee|cashier|staff|manager|agent|recipient|author|notes?|comments?|remarks?"
    r"|message|text|review|summary|description|url|birth\w*|dob|password|token"
)
_LOOKS_PERSONAL = r"@|://|^\+?[-0-9 ()./]{7,}$|^[0-9]+\w? \pL+ \pL|.{41}"


def propose(body: Body, reading: Reading) -> None:
    """Each step takes columns that the steps before it left free."""
    lines = Lines(body, reading)
    _plain_names(lines)
    _find_ids(lines)
    statuses.find(lines)
    if not body.is_plain:
        people.ask_about_blanks(lines)
    dates.propose(lines)
    numbers = lines.free("price", "numbers") + lines.having("quantity", "price", "total", "rating")
    reading.thousands = reading.thousands or values.shown_thousands(body, [field.filled for field in numbers])
    ratings.find(lines)
    money.propose(lines)
    ratings.ask_about_unnamed(lines)
    _ask_about_twins(lines)

    marks = ratings.marks_for_missing(lines) | ({} if body.is_plain else _marks_among_ids(lines))
    values.ask_about_missing(body, reading, marks, reading.column("rating"))
    statuses.ask(lines)
    if not body.is_plain:
        people.ask_about_guests(lines)
    people.ask_about_overlap(lines)
    reading.split = reading.split or list_mark(body, lines.items, lines["item"].position)
    _find_descriptions(lines)


def _plain_names(lines: Lines) -> None:
    """A frame of user_id and item_id is taken at its word."""
    if not lines.body.is_plain:
        return
    reading = lines.reading
    plain = {"user_id": "user", "item_id": "item", "order_id": "order", "timestamp": "time"}
    for field in lines.body.fields:
        role = plain.get(field.name, field.name)
        if role in COLUMN_OPTIONS and role != "total" and field.position not in reading.uses:
            lines.take(role, [field])
            lines.given |= set(reading.uses)
    reading.missing, reading.split = reading.missing or [], reading.split or NONE
    reading.values = reading.values or ("ratings" if lines.name("rating") == "rating" else None)


def _find_ids(lines: Lines) -> None:
    """The user, the order, the item and its title."""
    reading, keys = lines.reading, [field.key for field in lines.body.fields]
    shopify = [lines.body.fields[keys.index("name")]] if {"name", "lineitemname"} <= set(keys) else []
    user = lines.get("user")
    if reading.user is not None and user and (user in shopify or names.has_role(user.name, "order")):
        reading.uses = {column: role for column, role in reading.uses.items() if role != "order"}
        reading.uses[user.position] = "order"  # each order is a basket
    lines.take("user", lines.named("user"))
    is_order_given = "order" in lines
    lines.take("order", [field for field in shopify if field in lines.free("order")] + lines.named("order"))
    lines.take("item", lines.named("item"))
    if "user" not in lines and "order" not in lines:
        _refuse_one_persons_file(lines)
        _ask_for(lines, "user", "the user, customer or order")
    if "item" not in lines:
        _ask_for(lines, "item", "the item")
    _ask_about_other_items(lines)
    _ask_about_unnamed_users(lines)

    if "user" in lines and "order" in lines and not is_order_given:
        # An order has one customer. A number that several share counts something else, such as their visits.
        orders, users = codes_of(lines["order"].column), codes_of(lines["user"].column)
        n_rows = np.bincount(orders + 1)[1:]
        n_shared = (1 - share_constant(orders, np.where(users < 0, np.nan, users))) * (n_rows > 1).sum()
        if n_shared > max(1, 0.2 * (n_rows > 0).sum()):
            del reading.uses[lines["order"].position]

    if not names.has_role(lines.name("item"), "title") or "title" in keys:
        free = {field.position for field in lines.free("title")}
        title = names.find_title(lines.body.names, lines["item"].position, set(range(len(keys))) - free)
        if title is not None and not _are_headlines(lines, lines.body.fields[title]):
            lines.take("title", [lines.body.fields[title]])


def _are_headlines(lines: Lines, field: Field) -> bool:
    """The title of a review differs from row to row."""
    return field.key == "title" and share_constant(codes_of(lines["item"].column), field.column.codes) < 0.2


def _refuse_one_persons_file(lines: Lines) -> None:
    """A diary or a shelf: ratings of titles that each come once, and nobody beside them."""
    rated = lines.named("rating")
    words = [field for field in lines.free("user", "words") if field.share_filled > 0.9]
    words = [field for field in [*lines.having("item"), *words] if not field.filled.matches("://").any()]
    numbers = [field for field in lines.free("user", "numbers") if field not in rated and field.key != "year"]
    is_diary = len(words) == 1 and not numbers and words[0].filled.counts().mean() < 1.4
    if rated and (is_diary or rated[0].key in ("myrating", "yourrating")):
        raise DataError(f"{lines.file} holds one person's ratings. Rules need those of many people.")


def _ask_for(lines: Lines, role: str, what: str) -> None:
    fields = [field for field in lines.free(role) if not names.has_role(field.name, "rating")]
    if not fields:
        if lines.reading.ignore:
            raise SettingError(f"{lines.file} has no column left for {what}. Check ", Setting("ignore"), ".")
        raise DataError(f"{lines.file} has no column left for {what}. Check the export.")

    def rank(field: Field) -> tuple:
        """Ids are no dates or fractions. They recur, and there are many of them."""
        is_measure = field.kind in ("dates", "clocks") or bool((field.values % 1).any())
        if not field.name:  # the user comes first, and then the item
            return (is_measure,)
        is_other = names.has_role(field.name) or any(names.says(field.name, hint) for hint in _HINTS.values())
        is_hinted = names.says(field.name, _HINTS[role])
        has_few = len(field.filled.texts) < min(10, lines.size / 10)
        return is_measure, not is_hinted, is_other, field.is_distinct, has_few

    fields.sort(key=rank)
    question = f"No column of {lines.file} has a usual name for {what}. Which one holds it?"
    raise AmbiguousFileError(question, role, lines.answers(role, fields), fields[0].position)


def _ask_about_unnamed_users(lines: Lines) -> None:
    """Beside the orders, a loyalty card or a household may be the customer."""
    for field in lines.free("user") if lines.is_open("user") else []:
        is_id = names.says(field.name, _HINTS["user"]) and names.says(field.name, _SAYS_ID)
        if is_id and not share_constant(codes_of(lines["order"].column), field.column.codes) < 0.9:
            answers = {"Yes": lines.giving("user", field), "No: take the orders": lines.giving("", field)}
            question = f"{lines.file} has {field.examples} in {field.label}. Are those the customers?"
            raise AmbiguousFileError(question, "user", answers, field.position)


def _ask_about_other_items(lines: Lines) -> None:
    """An "Item #" may count the lines of an order, a "Title" may be Mr or Ms, and a track is no artist."""
    item = lines["item"]
    may_count_lines = item.key.startswith("item") and "order" in lines and not lines.body.is_plain
    if lines.is_given(item) or (names.is_item_id(item.key) and not may_count_lines):
        return
    for other in lines.named("item"):
        is_free_text = other.key in ("title", "description") and item.key != "title"
        if not is_free_text and not _go_together(item.sample, other.sample):
            question = f"In {lines.file}, {item.label} and {other.label} name different things. Which holds the item?"
            raise AmbiguousFileError(question, "item", lines.answers("item", [other, item]), other.position)


def _go_together(left: Column, right: Column) -> bool:
    """Whether two columns name the same things, as an id and its title do."""
    are_filled = ~left.among(NO_ID) & ~right.among(NO_ID)
    ones, others = left.codes[are_filled].tolist(), right.codes[are_filled].tolist()
    fewest = min(len(set(ones)), len(set(others)))
    return len(set(zip(ones, others, strict=True))) <= max(1.2 * fewest, fewest + (len(ones) > 5))


def _ask_about_twins(lines: Lines) -> None:
    for field in lines.having(*COLUMN_OPTIONS):
        twins = [other for other in lines.body.fields if other.key == field.key and other is not field]
        twins = [twin for twin in twins if twin in lines.free("item") and not twin.cells.equals(field.cells)]
        if twins and not lines.is_given(field):
            role = lines.reading.uses[field.position]
            question = f"{lines.file} has several columns named {quoted(field.name)}. Which one counts?"
            answers = {f"Column {twin.position + 1}": {role: twin.position + 1} for twin in [field, *twins]}
            raise AmbiguousFileError(question, role, answers, field.position)


def _marks_among_ids(lines: Lines) -> dict[str, int]:
    # A report has a row called Total under each customer. A shop may also sell something of that name.
    items = lines.items
    subtotals = sorted(items.texts.filter(matches(items.texts, "(?i)^(sub ?-?)?total:?$")).to_pylist())
    marks = {text: count for text, count in items.occurrences(subtotals[:3]).items() if count > 1}
    return ids.may_be_blanks(lines.users) | ids.may_be_blanks(items) | marks


def _find_descriptions(lines: Lines) -> None:
    """The columns that describe the items, and those that put the rows into a few groups."""
    lines.reading.uses |= {field.position: "category" for field in lines.named("category", "attribute")}
    for field in lines.free("group", "words", "numbers"):
        if len(field.filled.texts) <= _MOST_GROUPS and _is_group(lines, field):
            lines.reading.uses[field.position] = "group"


def _is_group(lines: Lines, field: Field) -> bool:
    """Never names, emails, phones, addresses or free text, whatever the column is called."""
    is_known = names.says(field.name, _GROUPS)
    is_personal = names.says(field.name, _PERSONAL) and not (is_known and field.key.endswith("name"))
    is_measure = field.kind == "numbers" and (not is_known or (field.values % 1).any())
    if not field.name or is_personal or is_measure or names.has_role(field.name, "user", "order", "item"):
        return False
    texts = field.column.texts.filter(~matches(field.column.texts, "^$"))
    if not 1 < len(texts) <= _MOST_GROUPS or matches(texts, _LOOKS_PERSONAL).mean() > 0.1:
        return False
    return is_known or len(texts) <= len(lines.users.texts) / 2  # what is one to a customer names them
