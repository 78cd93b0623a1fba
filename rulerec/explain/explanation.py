"""A score taken apart. Each view regroups the same terms, so each adds up to the score."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from html import escape

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.wording import capitalized, number
from rulerec.data.ids import in_order
from rulerec.data.taste import user_name
from rulerec.explain import counts, sentences, terms, wording
from rulerec.explain.answer import AboutItem
from rulerec.explain.counts import OwnNeighbors
from rulerec.explain.reasons import Reason
from rulerec.explain.terms import CountedRule, Term, Vote

_Source = tuple[str, Id | None, str]  # the kind, item_id and name of a `Credit`


@dataclass(frozen=True, eq=False)
class Credit:
    """What a part of a score is owed to: a rated item, the item's base rates, or a term of another kind."""

    kind: str  # "item", or the kind of its terms
    item_id: Id | None
    name: str
    contribution: float
    find_row: Callable[[], Term] = field(repr=False)

    @cached_property
    def row(self) -> Term:
        """The counts to show for it: among the person's own neighbors, or among everyone."""
        return self.find_row()


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(AboutItem):
    """Why an item has its score for someone. `model.explain` gives one.

    Attributes
    ----------
    score : float
        What `evidence` and each view add up to.
    rows : list of terms
        The terms of the score, largest first.

    Examples
    --------
    >>> why = rr.Popular().fit(rr.load_sample("toy")).explain("User1", "Item8")
    >>> why.score, why.quote.count, why.quote.people
    (3.0, 3, 6)
    """

    score: float
    rows: list[Term]
    neighbors: OwnNeighbors
    find_reason: Callable[[], Reason]
    counted: Callable[[Term], Ints]  # the users among whom a term's counts were taken
    witnesses: Callable[[Term], Ints]  # the neighbors who share a term that is no one neighbor's own

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """A row for each term of the score; `contribution` adds up to it."""
        return terms.to_frame(self.rows)

    @cached_property
    def _reason(self) -> Reason:
        return self.find_reason()

    @property
    def reason(self) -> str:
        """What carries the score, with one comparison: the `lead` and the `detail`."""
        return self._reason.text

    @property
    def lead(self) -> str:
        """The reason's first sentence, which is short."""
        return self._reason.lead

    @property
    def detail(self) -> str:
        """The rest of the reason: its counts."""
        return self._reason.detail

    @property
    def customer_reason(self) -> str:
        """The lead for the customer's eyes, in under 90 characters. Empty if nothing speaks for the item."""
        return self._reason.for_customer

    @property
    def named_likes(self) -> tuple[Id, ...]:
        """The likes that the reason gives as causes."""
        return self._reason.likes

    @property
    def quote(self) -> Term | None:
        """The counts that the reason quotes, which need not be those of a term. `people()` lists who they are."""
        return self._reason.quote

    @property
    def thin(self) -> bool:
        """Whether the reason rests on a mere handful."""
        return self._reason.thin

    def __str__(self) -> str:
        return f"{self.label} (score {number(self.score)}). {self.reason}"

    def __repr__(self) -> str:
        return f"<Explanation: {self}>"

    def _repr_html_(self) -> str:
        return f"<p>{escape(str(self))}</p>{self.by_item()[['source', 'contribution']].to_html(index=False)}"

    def sentence(self, row: int | Term) -> str:
        """The counts of a term in words. `row` is one of `rows` or its number, the `quote`, or a source's row."""
        return sentences.about(self.profile, self.item, self._term(row))

    def sources(self) -> list[Credit]:
        """`by_item` without pandas. Each source has kind, item_id, name, contribution, and a row of counts."""
        return list(self._credits)

    @cached_property
    def _credits(self) -> list[Credit]:
        totals: dict[_Source, float] = defaultdict(float)
        largest: dict[_Source, Term] = {}
        for term in self.rows:
            for source, share in self._owed(term):
                totals[source] += share
                largest.setdefault(source, term)
        found = [
            Credit(*source, total, partial(self._row_to_show, source, largest[source]))
            for source, total in totals.items()
        ]
        return sorted(found, key=lambda credit: -credit.contribution)

    def _owed(self, term: Term) -> Iterator[tuple[_Source, float]]:
        """All that a term is owed to, and how much. No like is owed a base rate."""
        ratings = self.profile.ratings
        if not isinstance(term, CountedRule):
            yield (term.kind, None, wording.rule_name(ratings, term)), term.contribution
            return
        if base := term.base if term.antecedents else term.contribution:
            yield ("popular", None, f"How common it is {wording.among(ratings.words, term)}"), base
        done = capitalized(wording.you_did(ratings.words, terms.is_from_likes(term)))
        for item_id in in_order(term.antecedents) if len(term.antecedents) > 1 else term.antecedents:
            yield ("item", item_id, f"{done} {ratings.label(item_id)}"), terms.uplift_per_like(term)

    def _row_to_show(self, source: _Source, term: Term) -> Term:
        ratings, (kind, item_id, _) = self.profile.ratings, source
        if kind == "item" and (term.scope != "everyone" or len(term.antecedents) > 1):
            return counts.pair(ratings, ratings.item_index(item_id), self.item)
        if kind not in ("popular", "vote"):
            return term
        if term.scope == "everyone" or not self.neighbors.sizes:
            return counts.overall(ratings, self.item)
        is_fan = counts.are_fans(ratings, self.neighbors.users, self.item)
        nearby = [
            counts.nearby(self.profile.user_id, int(is_fan[:size].sum()), size)
            for size in self.neighbors.sizes
        ]
        # Of several neighborhoods, show the one that the reason quotes.
        return next((share for share in nearby if share == self.quote), nearby[-1])

    def flows(self) -> pd.DataFrame:
        """How much each source gives through each rule: kind, item_id, source, rule and contribution."""
        totals: dict[tuple, float] = defaultdict(float)
        for term in self.rows:
            for source, share in self._owed(term):
                totals[*source, wording.rule_name(self.profile.ratings, term)] += share
        return _frame([(*key, total) for key, total in totals.items()], ["kind", "item_id", "source", "rule"])

    def by_item(self) -> pd.DataFrame:
        """The score split by liked item, with rows for what no item is owed: kind, item_id, source, contribution."""
        records = [(each.kind, each.item_id, each.name, each.contribution) for each in self._credits]
        return _frame(records, ["kind", "item_id", "source"])

    def by_rule(self) -> pd.DataFrame:
        """The score split by rule.

        It has kind, antecedents, rule, base and contribution, over the number of `terms` in which the rule won.
        count and antecedent_count are of its largest term, which is evidence row `row`.
        """
        groups: dict[tuple, list[int]] = defaultdict(list)
        for place, term in enumerate(self.rows):
            groups[term.kind, term.antecedents, wording.rule_name(self.profile.ratings, term)].append(place)
        records = []
        for rule, places in groups.items():
            base = sum(self.rows[place].base for place in places)
            total = sum(self.rows[place].contribution for place in places)
            records.append((*rule, len(places), *self._row_columns(places[0]), base, total))
        columns = ["kind", "antecedents", "rule", "terms", "row", "count", "antecedent_count", "base"]
        return _frame(records, columns)

    def _row_columns(self, place: int) -> tuple[int, int, int]:
        """row, count and antecedent_count."""
        row = terms.as_row(self.rows[place])
        return place, row["count"], row["antecedent_count"]

    def by_neighbor(self) -> pd.DataFrame:
        """The score split by person: whose rule set or vote a term is, or who likes both items of its rule.

        It has user_id, scope, source, similarity and contribution. rule, count and antecedent_count are of the
        term that gives that person most, which is evidence row `row`.
        """
        totals: dict[tuple, float] = defaultdict(float)
        largest: dict[tuple, tuple[float, int]] = {}
        for person, similarity, place, contribution in self._parts_by_person():
            totals[person] += contribution
            largest.setdefault(person, (similarity, place))
        records = []
        for person, (similarity, place) in largest.items():
            rule = wording.rule_name(self.profile.ratings, self.rows[place])
            records.append((*person, rule, similarity, *self._row_columns(place), totals[person]))
        columns = ["user_id", "scope", "source", "rule", "similarity", "row", "count", "antecedent_count"]
        return _frame(records, columns)

    def _parts_by_person(self) -> Iterator[tuple[tuple, float, int, float]]:
        """Whose part it is (user_id, scope and name), their similarity, the place of its term, and the part.

        First come the terms that no neighbors share, and then each neighbor with all their shares in one.
        """
        ratings = self.profile.ratings
        totals = np.zeros(ratings.n_users)
        largest = np.full(ratings.n_users, -np.inf)  # each neighbor's largest share of one term
        places = np.full(ratings.n_users, -1)  # that term
        for place, term in enumerate(self.rows):
            witnesses = self.witnesses(term) if isinstance(term, CountedRule) else np.empty(0, np.int32)
            if not len(witnesses):
                person = term.user_id, term.scope, wording.owner_name(ratings, term)
                yield person, terms.as_row(term)["similarity"], place, term.contribution
                continue
            share = term.contribution / len(witnesses)
            totals[witnesses] += share
            gaining = witnesses[largest[witnesses] < share]
            largest[gaining] = share
            places[gaining] = place
        for user, similarity in zip(self.neighbors.users, self.neighbors.similarities, strict=True):
            if places[user] >= 0:
                person = ratings.user_ids[user], "neighbor", user_name(ratings.user_ids[user], ratings)
                yield person, float(similarity), int(places[user]), float(totals[user])

    def people(self, row: int | Term | None = None) -> pd.DataFrame:
        """Who is behind some counts: user_id, has_antecedents and likes_item of everyone who was counted.

        `row` is as for `sentence`, and by default what the reason quotes. The table is empty for a term that
        counts no people (a business rule, a trend or a repeat), and for a score without terms.
        """
        ratings = self.profile.ratings
        term = (self.quote or next(iter(self.rows), None)) if row is None else self._term(row)
        users: Ints = np.empty(0, np.int32)
        if isinstance(term, CountedRule | Vote):
            users = self.counted(term)
        has_antecedents = np.ones(len(users), bool)
        for item_id in term.antecedents if term else ():
            has_antecedents &= counts.are_fans(ratings, users, ratings.item_index(item_id))
        columns = {
            "user_id": ratings.user_ids[users],
            "has_antecedents": has_antecedents,
            "likes_item": counts.are_fans(ratings, users, self.item),
        }
        return pd.DataFrame(columns).infer_objects()

    def _term(self, row: int | Term) -> Term:
        if isinstance(row, Term):
            return row
        check_count("row", row, 0)
        if row >= len(self.rows):
            raise SettingError(
                f"This explanation has {len(self.rows)} rows, counted from 0; got ",
                Setting("row", row),
                ".",
            )
        return self.rows[row]


def _frame(records: list[tuple], columns: list[str]) -> pd.DataFrame:
    """Largest contribution first. Ids stay objects, or a None among them would turn 42 into 42.0."""
    names = [*columns, "contribution"]
    records = sorted(records, key=lambda record: -record[-1])
    values = zip(*records, strict=True) if records else [()] * len(names)
    kinds = {"item_id": object, "user_id": object, "antecedents": object, "contribution": float}
    return pd.DataFrame(
        {
            name: pd.Series(list(column), dtype=kinds.get(name))
            for name, column in zip(names, values, strict=True)
        }
    )
