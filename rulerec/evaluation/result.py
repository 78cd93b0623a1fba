"""What one test found. The Evaluation page, its download, the summary and the command all show this one object."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from propcache import cached_property

from rulerec.core.wording import listing, percent
from rulerec.data.ratings import Ratings
from rulerec.evaluation import summary, verdicts
from rulerec.evaluation.backtest import SIMPLE
from rulerec.evaluation.intervals import margin
from rulerec.evaluation.run import Models, for_file
from rulerec.evaluation.verdicts import FEWEST_USERS, Lead, Verdict
from rulerec.models import registry
from rulerec.models.base import Recommender
from rulerec.models.capabilities import has_neighbors, has_rules, lists_repeats

_BLACK_BOX = registry.METHODS["ease"].title


class Score(NamedTuple):
    """One method's main figure, with its 95% interval."""

    name: str
    text: str
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The base of both kinds of result. By itself, it stands for data on which nothing could be measured."""

    table: pd.DataFrame
    ratings: Ratings
    models: Models  # by their names in the table, all under the same business rules
    subject: str  # the name of the method in question
    sample: str | None = None  # the name of the data, if it is one of the samples
    is_stored: bool = False  # computed ahead
    no_backtest: str = ""  # why another test stands in for a backtest

    @property
    def repeats(self) -> bool:
        """Whether the lists could hold what someone already had."""
        return False

    @property
    def measure(self) -> str:
        """What `scores` are of."""
        return "Accuracy: how well the lists found what was hidden, from 0 to 1"

    @property
    def leads(self) -> list[Lead]:
        """The subject against its rival, in each test that can tell."""
        return []

    @property
    def scores(self) -> list[Score]:
        """Each method's main figure, best first."""
        return []

    @property
    def verdict(self) -> Verdict:
        """What was found."""
        return Verdict("The data is too small to hide a part of it, so nothing was measured.")

    @property
    def procedure(self) -> str:
        """How it was measured."""
        return ""

    @property
    def advice(self) -> list[str]:
        """For someone who has to decide, a sentence each: what to do, why, and how sure that is."""
        name, leads, words = self.subject, self.leads, self.ratings.words
        users = words.users if self.ratings.has_users else "customers"
        if not leads:
            return [
                f"Do not choose {name} on this data alone.",
                f"{self.no_backtest} Nor could {name} be set against another list in any other way.",
                f"Show its lists to some {users} and not to others, and compare.",
            ]
        outcomes = [lead.outcome for lead in leads]
        ahead, behind = outcomes.count("ahead"), outcomes.count("behind")
        rival = leads[outcomes.index("behind") if behind else 0].rival
        if ahead == len(leads):
            action = f"Try {name}: show its lists to half of your {users}, and {rival} to the other half."
        elif ahead > behind:
            action = f"Try {name} on a small part of your {users} first, and keep to {rival} for the rest."
        elif behind or name not in self._with_reasons:
            action = f"Keep to {rival} for now."
        else:
            action = f"Keep to {rival}, unless you want the reason that {name} gives for each {words.item}."
        return [action, *self._grounds()]

    def _grounds(self) -> list[str]:
        """The second and the third sentence of the advice."""
        raise NotImplementedError

    @property
    def _with_reasons(self) -> list[str]:
        """The methods that explain a list by the rules of similar people."""
        return [name for name, model in self.models.items() if has_rules(model) and has_neighbors(model)]

    @property
    def conditions(self) -> str:
        """What else bears on the figures: business rules, and settings other than the usual ones."""
        sentences = []
        if any(model.business_rules for model in self.models.values()):
            sentences.append("The business rules act on the lists of every method.")
        if not all(map(self._has_defaults, self.models.values())):
            sentences.append("The settings are not the defaults. Tuning them on this data flatters them.")
        return " ".join(sentences)

    def _has_defaults(self, model: Recommender) -> bool:
        method = registry.method_of(model)
        return not method or model.settings == method.default(self.ratings, self.sample).settings

    @property
    def about_rivals(self) -> str:
        """What a simple list and the black box are, as far as they take part."""
        names = dict.fromkeys(score.name for score in self.scores)
        simple = [name for name in names if type(self.models[name]) in SIMPLE]
        sentences = [f"Simple lists need no recommender: {listing(simple)}."] if simple else []
        if _BLACK_BOX in names:
            sentences.append("The black box is a strong recommender that gives no reasons.")
        return " ".join(sentences)

    def for_file(self, data_name: str) -> pd.DataFrame:
        """The table, with columns that say what was measured, and on what."""
        return for_file(self.table, data_name)


class BacktestResult(Evaluation):
    """The rows of `rr.backtest` for one kind of list. The first date gives the figures, and all the verdict."""

    @cached_property
    def first(self) -> dict[str, Any]:
        """By method, its row at the first date, best first."""
        rows = self.table[self.table["at"] == self.table["at"].iloc[0]].to_dict("records")
        return {row["model"]: row for row in sorted(rows, key=lambda row: -row["hits"])}

    @property
    def can_tell(self) -> bool:
        """Whether enough people came back."""
        return self.first[self.subject]["users"] >= FEWEST_USERS

    @property
    def repeats(self) -> bool:
        """Whether the lists could hold what someone already had."""
        return bool(self.first[self.subject]["repeats"])

    @property
    def measure(self) -> str:
        """What `scores` are of."""
        words = self.ratings.words
        return f"{words.users.capitalize()} who {words.liked} from their list"

    @cached_property
    def leads(self) -> list[Lead]:
        """The subject against the best simple list at each date."""
        return verdicts.backtest_leads(self.table, self.subject)

    @property
    def scores(self) -> list[Score]:
        """Those with a hit at the first date."""
        scores = []
        for name, row in self.first.items():
            rate, spread = row["hit_rate"], row["hit_rate_margin"]
            scores.append(Score(name, f"{row['hits']:,}", rate, max(rate - spread, 0), min(rate + spread, 1)))
        return scores

    @cached_property
    def verdict(self) -> Verdict:
        """People, then money, then the intervals."""
        verdict = verdicts.backtest_verdict(self.table, self.subject)
        if self.repeats and not lists_repeats(self.models[self.subject]):
            misses = f"{self.subject} lists only what is new to someone, so here it misses every repeat."
            return verdict._replace(others=f"{verdict.others} {misses}".strip())
        return verdict

    @property
    def procedure(self) -> str:
        """The day, the lists and the days judged on."""
        words, own = self.ratings.words, self.first[self.subject]
        kind = f"with repeat {words.likes}" if self.repeats else "all new to them"
        return (
            f"Each method learned from the data before {day_in_words(own['at'])} and listed "
            f"{words.count_items(self.table.attrs['n'])} for each {words.user}, {kind}. "
            f"The lists were then checked against the next {own['days']} days."
        )

    def _grounds(self) -> list[str]:
        words, own, leads = self.ratings.words, self.first[self.subject], self.leads
        among = f" in a sample of {own['users']:,}" if own["eligible"] > own["users"] else ""
        why = (
            f"In the {own['days']} days from {day_in_words(own['at'])}, {words.count_users(own['hits'])}{among} "
            f"{words.liked} something {'' if self.repeats else 'new '}that {self.subject} would have listed for them, "
            f"against {leads[0].theirs:,} with {leads[0].rival}."
        )
        counts = Counter(lead.outcome for lead in leads)
        clearly = [
            f"clearly {outcome}{verdicts.at_dates(counts[outcome], len(leads)) or ' at the one date tested'}"
            for outcome in ("ahead", "behind")
            if counts[outcome]
        ]
        steady = f"It was {listing(clearly)}" if clearly else "The difference could be chance"
        trial = f"as nobody saw these lists, only a trial can show what they add{' to sales' * ('revenue' in own)}"
        return [why, f"{steady}; {trial}."]


@dataclass(frozen=True, eq=False)
class HiddenLikesResult(Evaluation):
    """The rows of `rr.evaluate` or `rr.sweep`."""

    metric: str | None = None  # the one on show; by default the protocol's main one

    @cached_property
    def means(self) -> pd.DataFrame:
        """What `rr.summarize` gives."""
        return summary.summarize(self.table)

    @property
    def shown_metric(self) -> str:
        """The metric that the bars and the verdict are of."""
        return self.metric or summary.metrics_of(self.table)[0]

    @property
    def is_about_lists(self) -> bool:
        """Whether it tells how accurate each method's lists are, so that one can decide from it."""
        return self.shown_metric == "ndcg" and summary.swept(self.table) is None

    @cached_property
    def leads(self) -> list[Lead]:
        """The subject against the best simple list, fold by fold."""
        if not self.is_about_lists:
            return []
        by_fold = summary.by_fold(self.table, "model", "ndcg")
        simple = {name: SIMPLE.get(type(self.models[name]), "") for name in by_fold}
        others = [name for name in by_fold if name != self.subject]
        if self.subject not in by_fold or not others or len(by_fold) < 2:
            return []
        rival = next(filter(simple.get, others), others[0])
        own, theirs = by_fold[self.subject], by_fold[rival]
        lead, spread = (own - theirs).mean(), margin(own - theirs)
        named = verdicts.name_rival(rival, simple[rival], simple[self.subject], self.ratings.words)
        return [Lead(*named, own.mean(), theirs.mean(), lead - spread, lead + spread)]

    @cached_property
    def scores(self) -> list[Score]:
        """The means over the folds."""
        rows = self.means[self.means["metric"] == self.shown_metric]
        rows = rows.sort_values("mean", ascending=False, kind="stable")
        return [
            Score(row["model"], f"{row['mean']:.3f}", row["mean"], row["low"], row["high"])
            for row in rows.to_dict("records")
        ]

    @cached_property
    def verdict(self) -> Verdict:
        """Whether the subject beats a simple list, and who wins."""
        is_random = self.table.attrs["split"] == "random"
        later = "later days too" if is_random else "other people’s later days"
        caveat = "Hiding is kinder than real life, where demand moves on, and no measure of what a list adds."
        if self.ratings.time_span:
            caveat = f"This test lets the methods learn from {later}, and is no measure of what a list adds."
        headline = verdicts.headline(self.subject, self.leads) if self.leads else ""
        return Verdict(
            headline, summary.verdict(self.table, self.metric), others=self._price(), caveat=caveat
        )

    def _price(self) -> str:
        """What reasons cost: the rule methods as a share of the black box."""
        means = {score.name: score.value for score in self.scores}
        black_box = means.get(_BLACK_BOX)
        if not self.is_about_lists or not black_box:
            return ""
        shares = [
            f"{name} reaches {percent(means[name], black_box)}"
            for name in means
            if name in self._with_reasons
        ]
        return f"{listing(shares)} of the black box’s accuracy." if shares else ""

    @property
    def procedure(self) -> str:
        """What was hidden, and who was judged."""
        words, about = self.ratings.words, self.table.attrs
        hidden = {
            "random": "a random part of the data",
            "time": f"the latest {words.likes} of some {words.users}",
        }
        judged = self.table.groupby("fold")["users"].max()
        sentences = [
            f"Only {percent(about['density'])} of the data was used." if about["density"] < 1 else "",
            f"In each of {len(judged)} rounds (folds), we hid {hidden[about['split']]}, let each method learn "
            f"from the rest, and judged it on up to {words.count_users(judged.max())}.",
            f"Each listed {words.count_items(about['n'])}." if about["protocol"] == "ranking" else "",
            "Where it had nothing to go on, it listed popular ones, as it does in use."
            if about["fallback"]
            else "",
        ]
        return " ".join(filter(None, sentences))

    def _grounds(self) -> list[str]:
        (lead,) = self.leads
        how = "could be chance" if lead.outcome == "within noise" else "is more than chance"
        return [
            f"At finding {self.ratings.words.likes} that were hidden from it, {self.subject} scored {lead.own:.3f} "
            f"against {lead.theirs:.3f} for {lead.rival}, where 1 is a perfect list.",
            f"The difference {how}; as nobody saw these lists, only a trial can show what they add.",
        ]


def day_in_words(moment: pd.Timestamp) -> str:
    """As in "3 December 2017"."""
    return f"{moment.day} {moment:%B %Y}"
