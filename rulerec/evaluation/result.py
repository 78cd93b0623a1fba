"""What one test found. The Evaluation page, its download, the summary and the command all show this one object."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import pandas as pd

from rulerec.core.wording import listing, percent
from rulerec.data.ratings import Ratings
from rulerec.data.words import Words
from rulerec.evaluation import summary, verdicts
from rulerec.evaluation.backtest import SIMPLE
from rulerec.evaluation.protocols import margin
from rulerec.evaluation.run import Models
from rulerec.evaluation.verdicts import Lead, Verdict
from rulerec.models import registry
from rulerec.models.base import Recommender
from rulerec.models.capabilities import has_neighbors, has_rules, lists_repeats

_BLACK_BOX = registry.METHODS["ease"].title
_ONLY_A_TRIAL = "as nobody saw these lists, only a trial can show what they add"


class Score(NamedTuple):
    """One method's main figure, with its 95% interval."""

    name: str
    text: str
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The rows of `rr.backtest` for one kind of list, or of `rr.evaluate` or `rr.sweep`, and what they show."""

    table: pd.DataFrame
    ratings: Ratings
    models: Models  # by their names in the table, all under the same business rules
    subject: str  # the name of the method in question
    verdict: Verdict
    procedure: str = ""  # how it was measured
    measure: str = ""  # what `scores` are of
    scores: Sequence[Score] = ()  # best first
    leads: Sequence[Lead] = ()  # the subject against its rival, in each test that can tell
    grounds: Sequence[str] = ()  # the advice's second and third sentence
    repeats: bool = False  # whether the lists could hold what someone already had
    sample: str | None = None  # the name of the data, if it is one of the samples
    is_stored: bool = False  # computed ahead
    no_backtest: str = ""  # why another test stands in for a backtest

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
        rival = rival.replace("buying again", "lists of past purchases")  # which one can show, and keep to
        if ahead == len(leads):
            action = f"Try {name}: show its lists to half of your {users}, and {rival} to the other half."
        elif ahead > behind:
            action = f"Try {name} on a small part of your {users} first, and keep to {rival} for the rest."
        elif behind or not _gives_reasons(self.models[name]):
            action = f"Keep to {rival} for now."
        else:
            action = f"Keep to {rival}, unless you want the reason that {name} gives for each {words.item}."
        return [action, *self.grounds]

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


def for_file(results: pd.DataFrame, data_name: str) -> pd.DataFrame:
    """The results of an evaluation or a backtest, with columns that say what was measured, and on what."""
    about = {"data": data_name}
    for name in "protocol", "split", "density", "seed", "n":
        if name in results.attrs and name not in results:
            about[name] = results.attrs[name]
    if "revenue" in results and results.attrs.get("currency"):
        about["currency"] = results.attrs["currency"]
    return results.assign(**about)[[*about, *results]]


def of_backtest(table: pd.DataFrame, ratings: Ratings, models: Models) -> Evaluation:
    """The result for the first of the models. The first date gives the figures, and all the verdict."""
    subject, words = next(iter(models)), ratings.words
    first = {row["model"]: row for row in table[table["at"] == table["at"].iloc[0]].to_dict("records")}
    own, leads = first[subject], verdicts.backtest_leads(table, subject)

    verdict = verdicts.backtest_verdict(table, subject)
    if own["repeats"] and not lists_repeats(models[subject]):
        misses = f"{subject} lists only what is new to someone, so here it misses every repeat."
        verdict = verdict._replace(others=f"{verdict.others} {misses}".strip())
    kind = f"with repeat {words.likes}" if own["repeats"] else "all new to them"
    procedure = (
        f"Each method learned from the data before {day_in_words(own['at'])} and listed "
        f"{words.count_items(table.attrs['n'])} for each {words.user}, {kind}. "
        f"The lists were then checked against the next {own['days']} days."
    )
    measure = f"{words.users.capitalize()} who {words.liked} from their list"
    scores = []
    for row in sorted(first.values(), key=lambda row: -row["hits"]):
        rate, spread = row["hit_rate"], row["hit_rate_margin"]
        scores.append(
            Score(row["model"], f"{row['hits']:,}", rate, max(rate - spread, 0), min(rate + spread, 1))
        )
    grounds = _grounds_in_people(own, leads, words) if leads else []
    findings = verdict, procedure, measure, scores, leads, grounds
    return Evaluation(table, ratings, models, subject, *findings, repeats=own["repeats"])


def _grounds_in_people(own: Any, leads: list[Lead], words: Words) -> list[str]:
    among = f" in a sample of {own['users']:,}" if own["eligible"] > own["users"] else ""
    why = (
        f"In the {own['days']} days from {day_in_words(own['at'])}, {words.count_users(own['hits'])}{among} "
        f"{words.liked} something {'' if own['repeats'] else 'new '}that {own['model']} would have listed for them, "
        f"against {leads[0].theirs:,} with {leads[0].rival}."
    )
    counts = Counter(lead.outcome for lead in leads)
    clearly = [
        f"clearly {outcome}{verdicts.at_dates(counts[outcome], len(leads)) or ' at the one date tested'}"
        for outcome in ("ahead", "behind")
        if counts[outcome]
    ]
    steady = f"It was {listing(clearly)}" if clearly else "The difference could be chance"
    return [why, f"{steady}; {_ONLY_A_TRIAL}{' to sales' if 'revenue' in own else ''}."]


def of_hidden_likes(
    table: pd.DataFrame, ratings: Ratings, models: Models, subject: str, metric: str | None = None
) -> Evaluation:
    """The result on one metric, by default the protocol's main one. Only the accuracy of lists gives advice."""
    metric = metric or summary.metrics_of(table)[0]
    means = summary.summarize(table)
    rows = (
        means[means["metric"] == metric]
        .sort_values("mean", ascending=False, kind="stable")
        .to_dict("records")
    )
    scores = [Score(row["model"], f"{row['mean']:.3f}", row["mean"], row["low"], row["high"]) for row in rows]

    caveat = "Hiding is kinder than real life, where demand moves on, and no measure of what a list adds."
    if ratings.time_span:
        later = "later days too" if table.attrs["split"] == "random" else "other people’s later days"
        caveat = f"This test lets the methods learn from {later}, and is no measure of what a list adds."
    verdict = Verdict("", summary.verdict(table, metric), caveat=caveat)
    measure = "Accuracy: how well the lists found what was hidden, from 0 to 1"
    result = Evaluation(
        table, ratings, models, subject, verdict, _how_hidden(table, ratings.words), measure, scores
    )
    if metric != "ndcg" or summary.swept(table):
        return result

    verdict = verdict._replace(others=_price_of_reasons(scores, models))
    lead = _lead_over_folds(result)
    if lead is None:
        return replace(result, verdict=verdict)
    how = "could be chance" if lead.outcome == "within noise" else "is more than chance"
    grounds = [
        f"At finding {ratings.words.likes} that were hidden from it, {subject} scored {lead.own:.3f} "
        f"against {lead.theirs:.3f} for {lead.rival}, where 1 is a perfect list.",
        f"The difference {how}; {_ONLY_A_TRIAL}.",
    ]
    verdict = verdict._replace(headline=verdicts.headline(subject, [lead]))
    return replace(result, verdict=verdict, leads=[lead], grounds=grounds)


def _lead_over_folds(result: Evaluation) -> Lead | None:
    """The subject against the best simple list, or else the best other method."""
    by_fold, subject = summary.by_fold(result.table, "model", "ndcg"), result.subject
    others = [name for name in by_fold if name != subject]
    if subject not in by_fold or not others:
        return None
    simple = {name: SIMPLE.get(type(result.models[name]), "") for name in by_fold}
    rival = next(filter(simple.get, others), others[0])
    own, theirs = by_fold[subject], by_fold[rival]
    lead, spread = (own - theirs).mean(), margin(own - theirs)
    named = verdicts.name_rival(rival, simple[rival], simple[subject], result.ratings.words)
    return Lead(*named, own.mean(), theirs.mean(), lead - spread, lead + spread)


def _price_of_reasons(scores: list[Score], models: Models) -> str:
    """The rule methods as a share of the black box."""
    means = {score.name: score.value for score in scores}
    explained = [name for name in means if _gives_reasons(models[name])]
    if not explained or not means.get(_BLACK_BOX):
        return ""
    shares = [f"{name} reaches {percent(means[name], means[_BLACK_BOX])}" for name in explained]
    return f"{listing(shares)} of the black box’s accuracy."


def _how_hidden(table: pd.DataFrame, words: Words) -> str:
    about, judged = table.attrs, table.groupby("fold")["users"].max()
    hidden = {
        "random": "a random part of the data",
        "time": f"the latest {words.likes} of some {words.users}",
    }
    sentences = [
        f"In each of {len(judged)} rounds (folds), we hid {hidden[about['split']]}, let each method learn "
        f"from the rest, and judged it on up to {words.count_users(judged.max())}."
    ]
    if about["density"] < 1:
        sentences.append(f"Only {percent(about['density'])} of the data was used.")
    if about["fallback"]:
        sentences.append("Where a method had nothing to go on, it listed what is popular, as it does in use.")
    return " ".join(sentences)


def _gives_reasons(model: Recommender) -> bool:
    """Whether it explains a list by the rules of similar people."""
    return has_rules(model) and has_neighbors(model)


def day_in_words(moment: pd.Timestamp) -> str:
    """As in "3 December 2017"."""
    return f"{moment.day} {moment:%B %Y}"
