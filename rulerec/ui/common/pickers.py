"""Choosing a user, an item or methods. Long lists are searched on the server, as a browser stalls on them."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.lookup import coverage, find_items, find_users
from rulerec.data.taste import Tastes, user_noun
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit, become
from rulerec.ui.common.search_box import Option, search_box

_USERS_LISTED = 25
_FOUND_LISTED = 8


def user_picker(visit: Visit) -> None:
    """One box that shows the user, offers a few others, and finds anyone."""
    ratings, tastes = visit.ratings, Tastes.of(visit.ratings)

    def options(users: Iterable[int]) -> list[Option]:
        return [Option(str(ratings.user_ids[user]), tastes.label(user)) for user in users]

    is_small = ratings.n_users <= _USERS_LISTED
    own = "You, by your own picks" if ratings.has_users else "Your own basket"
    search_box(
        user_noun(ratings),
        key="user_box",
        value=own if visit.is_visitor else visit.name,
        hint="An id, a taste or a title",
        suggestions=options(range(ratings.n_users) if is_small else tastes.starters),
        about_suggestions="" if is_small else f"A few examples. Type to search all {ratings.n_users:,}.",
        find=lambda query: options(find_users(ratings, query, _FOUND_LISTED)),
        covers=lambda: coverage(ratings),
        on_pick=become,
    )


def method_picker(
    name: str, label: str, titles: Mapping[str, str], usual: list[str], most: int | None = None
) -> list[str]:
    """Choose several methods by key. The link's "none" is an emptied picker, as no choice would mean the usual."""
    linked = list(dict.fromkeys(link.texts(name)))
    chosen = [method for method in linked if method in titles][:most] if linked else usual
    if linked and linked != ["none"] and chosen != linked:
        link.reject(name, "Some of the link’s methods are unknown or too many, and were left out.")
        chosen = chosen or usual
        link.put(**{name: chosen})
    bound = link.bind(
        name, chosen, then=lambda: link.put(**{name: link.texts(name) or "none"}), options=titles
    )
    st.multiselect(label, list(titles), format_func=titles.__getitem__, max_selections=most, **bound)
    return chosen


def item_picker(
    ratings: rr.Ratings,
    key: str,
    label: str,
    on_pick: Callable[[Id], None],
    *,
    value: str = "",
    hint: str = "Type a name",
    suggestions: Sequence[Id] | Mapping[Id, str] | None = None,
    among: Ints | None = None,
    hide_label: bool = False,
) -> None:
    """One box that finds any item, or any of those at the positions `among`.

    Before anything is typed it offers the `suggestions`, which may bring their own labels, or else the best known.
    """
    is_offered = np.ones(ratings.n_items, bool) if among is None else np.isin(range(ratings.n_items), among)

    def options(items: Iterable[int]) -> list[Option]:
        return [Option(str(ratings.item_ids[item]), ratings.labels[item]) for item in items]

    def find(query: str) -> list[Option]:
        found = find_items(ratings, query, _FOUND_LISTED if among is None else ratings.n_items)
        return options(found[is_offered[found]][:_FOUND_LISTED])

    def covers() -> str:
        if among is None:
            return coverage(ratings)
        return f"This box holds only {ratings.words.count_items(len(among))}."

    if suggestions is None:
        fans = np.where(is_offered & ~ratings.fees, ratings.like_counts, 0.0)
        offered = options(top_positive(fans, _FOUND_LISTED))
    elif isinstance(suggestions, Mapping):
        offered = [Option(str(item_id), text) for item_id, text in suggestions.items()]
    else:
        offered = options(map(ratings.item_index, suggestions))
    search_box(
        label,
        key=key,
        value=value,
        hint=hint,
        suggestions=offered,
        about_suggestions=f"Type to search all {is_offered.sum():,}.",
        find=find,
        covers=covers,
        on_pick=lambda item_id: on_pick(ratings.item_ids[ratings.item_index(item_id)]),
        hide_label=hide_label,
    )
