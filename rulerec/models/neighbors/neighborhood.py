"""Someone's neighbors: what each does for their list, and the taste that the two share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Id
from rulerec.data.profile import Profile
from rulerec.data.taste import Portrait, Tastes
from rulerec.models.offer import Offer, Shelf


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
            share=contributions / (sum(shelf.scores.sum() for shelf in self.offer.shelves) or 1),
        )

    def leading(self, n: int) -> list[int]:
        """The rows of those who add most to the list. Of equal ones, the more similar comes first."""
        return np.argsort(-self.table["contribution"].to_numpy(), kind="stable")[:n].tolist()

    def shared_taste(self, user_id: Id) -> Portrait:
        """The portrait of what both like. Favorites of the kinds that it names come first."""
        ratings = self.offer.profile.ratings
        tastes = Tastes.of(ratings)
        items = np.intersect1d(self.offer.profile.liked, ratings.profile(user_id).liked, assume_unique=True)
        shared = tastes.portrait(Profile(ratings, items, np.ones(len(items)), 1.0), n_favorites=len(items))

        n_kinds = tastes.kinds.table[items] @ np.isin(tastes.kinds.names, shared.kinds).astype(int)
        is_of_kind = dict(zip(ratings.labels[items], n_kinds > 0, strict=True))
        return shared._replace(favorites=sorted(shared.favorites, key=lambda label: not is_of_kind[label]))

    def shares(self, user_id: Id) -> dict[Id, float]:
        """By the id of each listed item that a neighbor adds to, their share of its score, largest first."""
        theirs = self._terms[self._terms["user_id"] == user_id]
        return theirs.groupby("item_id")["share"].sum().sort_values(ascending=False, kind="stable").to_dict()

    @cached_property
    def _terms(self) -> pd.DataFrame:
        """A row for each neighbor, listed item and rule: user_id, item_id, contribution and share of the score."""
        return pd.concat([_terms_of(shelf) for shelf in self.offer.shelves], ignore_index=True)


def _terms_of(shelf: Shelf[Any]) -> pd.DataFrame:
    # Popular items that stand in for a list owe nothing to any neighbor.
    if hasattr(shelf.model, "witnesses") and not shelf.listing.is_fallback:
        terms = shelf.model.witnesses(shelf.listing.profile, shelf.item_ids)
    else:
        rows = [
            (term.user_id, why.item_id, term.contribution)
            for why in shelf.explanations
            for term in why.rows
            if term.scope == "neighbor"
        ]
        terms = pd.DataFrame(rows, columns=["user_id", "item_id", "contribution"]).astype(
            {"contribution": float}
        )
    scores = shelf.scores[pd.Index(shelf.item_ids).get_indexer(terms["item_id"])]
    return terms.assign(share=terms["contribution"] / scores)
