"""Everyone's lists, ready for a mailing tool."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rulerec.models import batches
from rulerec.models.base import Recommender


def mailing_lists(
    model: Recommender,
    n: int = 10,
    *,
    reasons: bool = True,
    wide: bool = False,
    repeats: bool | None = None,
    **options: Any,
) -> Iterator[pd.DataFrame]:
    """Everyone's list as the app shows it, in chunks for `write_table`. With repeats, that is up to 2n items.

    There is a row for each user and item or, if `wide`, for each user. `options` are `recommend_chunks`'s.
    """
    model = model.with_repeats(repeats).with_fallback()
    extras = ["new_or_again", "reason", "customer_reason"] if reasons else ["new_or_again"]
    for chunk in batches.many_lists(model, n, extras, on_shelves=True, **options):
        yield one_row_each(chunk, model, n) if wide else chunk


def one_row_each(lists: pd.DataFrame, model: Recommender, n: int) -> pd.DataFrame:
    """A mailing with a row for each user, and for each place such columns as `new_1_title` and `again_3_price`.

    A place has the item's id, its title, the reason for the customer's eyes, and the item table's other columns.
    """
    ratings = model.ratings
    lists = lists.drop_duplicates(["user_id", "item_id"]).reset_index(drop=True)
    positions = pd.Index(ratings.item_column).get_indexer(pd.Index(lists["item_id"]))
    # Types that can be blank, and the same in every chunk.
    catalog = ratings.items.reset_index(drop=True).assign(item_id=ratings.item_column).convert_dtypes()
    fields = catalog.take(positions).reset_index(drop=True)
    first = [fields.pop("item_id"), fields.pop("title"), lists.filter(["customer_reason"])]
    fields = pd.concat([*first, fields], axis=1).set_index(lists["user_id"])

    users = pd.Index(lists["user_id"].unique(), name="user_id")
    places = lists.groupby(["user_id", "new_or_again"]).cumcount().to_numpy() + 1
    columns = []
    for shelf in ("again", "new") if model._repeats and model.traits.repeats else ("new",):
        is_on_shelf = (lists["new_or_again"] == shelf).to_numpy()
        for place in range(1, n + 1):
            at_place = fields[is_on_shelf & (places == place)]
            columns.append(at_place.reindex(users).add_prefix(f"{shelf}_{place}_"))
    return pd.concat(columns, axis=1).copy().reset_index()
