"""Someone's neighbors: what each does for their list, and the taste that the two share."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Id
from rulerec.data.profile import Profile
from rulerec.data.taste import Portrait, Tastes
from rulerec.models.offer import Offer, Shelf

_COLUMNS = ["user_id", "item_id", "through", "contribution"]


class Addition(NamedTuple):
    """What a neighbor adds to one listed item."""

    item_id: Id
    share: float  # of its score
    through: list[str]  # the left sides of their rules for it, first those that add most


@dataclass(frozen=True, eq=False)
class Neighborhood:
    """The neighbors behind a list, under a model that has them."""

    offer: Offer[Any]

    @cached_property
    def table(self) -> pd.DataFrame:
        """`model.neighbors`, with `learns`, `predicts`, `contribution` and their `share` of the list's scores."""
        model = self.offer.model
        table, sizes = model.neighbors(self.offer.profile), model.neighborhoods
        places = np.arange(len(table))
        totals = self._terms.groupby("user_id")["contribution"].sum()
        contributions = totals.reindex(table["user_id"], fill_value=0.0).to_numpy(float)
        return table.assign(
            learns=places < sizes.get("learn", 0),
            predicts=places < sizes["predict"],
            contribution=contributions,
            share=contributions / (sum(self._scores.values()) or 1),
        )

    def leading(self, n: int) -> list[int]:
        """The rows of those who add most to the list. Of equal ones, the more similar comes first."""
        return np.argsort(-self.table["contribution"].to_numpy(), kind="stable")[:n].tolist()

    def shared_taste(self, user_id: Id) -> Portrait:
        """The portrait of what both like. Its favorites are of the kinds that it names, and do most for the list."""
        ratings = self.offer.profile.ratings
        tastes = Tastes.of(ratings)
        items = np.intersect1d(self.offer.profile.liked, ratings.profile(user_id).liked, assume_unique=True)
        shared = tastes.portrait(Profile(ratings, items, np.ones(len(items)), 1.0), n_favorites=len(items))

        n_kinds = tastes.kinds.table[items] @ np.isin(tastes.kinds.names, shared.kinds).astype(int)
        is_of_kind = dict(zip(ratings.labels[items], n_kinds > 0, strict=True))
        credit: dict[str, float] = defaultdict(float)
        for _, through, contribution in self._terms_from(user_id):
            credit[through] += contribution
        favorites = sorted(shared.favorites, key=lambda label: (not is_of_kind[label], -credit[label]))
        return shared._replace(favorites=favorites)

    def additions(self, user_id: Id) -> list[Addition]:
        """What one neighbor adds to each item, the largest share first."""
        shares: dict[Id, float] = {}
        lefts: dict[Id, list[str]] = {}
        for item_id, through, contribution in self._terms_from(user_id):
            shares[item_id] = shares.get(item_id, 0.0) + contribution / self._scores[item_id]
            lefts.setdefault(item_id, []).extend(filter(None, [through]))
        added = [Addition(item_id, share, lefts[item_id]) for item_id, share in shares.items()]
        return sorted(added, key=lambda addition: -addition.share)

    def _terms_from(self, user_id: Id) -> list[tuple[Id, str, float]]:
        """The item, the left side and the contribution of each of one neighbor's terms, the largest first."""
        theirs = self._terms[self._terms["user_id"] == user_id]
        columns = (theirs[name].tolist() for name in _COLUMNS[1:])
        return sorted(zip(*columns, strict=True), key=lambda term: -term[2])

    @cached_property
    def _scores(self) -> dict[Id, float]:
        shelves = self.offer.shelves
        return {
            item_id: score
            for shelf in shelves
            for item_id, score in zip(shelf.item_ids, shelf.scores, strict=True)
        }

    @cached_property
    def _terms(self) -> pd.DataFrame:
        """A row for each neighbor, listed item and rule."""
        return pd.concat([_terms_of(shelf) for shelf in self.offer.shelves], ignore_index=True)


def _terms_of(shelf: Shelf[Any]) -> pd.DataFrame:
    model, ratings = shelf.model, shelf.model.ratings
    # Popular items that stand in for a list owe nothing to any neighbor.
    if hasattr(model, "witnesses") and not shelf.listing.is_fallback:
        terms = model.witnesses(shelf.listing.profile, shelf.item_ids)
        codes, lefts = terms["antecedent_id"].factorize(use_na_sentinel=False)
        labels = np.array(["" if pd.isna(left) else ratings.label(left) for left in lefts.tolist()], object)
        return terms.assign(through=labels[codes])[_COLUMNS]
    rows = [
        (term.user_id, why.item_id, ratings.join_labels(term.antecedents), term.contribution)
        for why in shelf.explanations
        for term in why.rows
        if term.scope == "neighbor"
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"contribution": float})
