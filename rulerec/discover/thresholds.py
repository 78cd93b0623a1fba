"""Thresholds that suit some data, for those who want mined rules and have none in mind."""

import math
from dataclasses import replace

from rulerec.core.arrays import Ints
from rulerec.data.ratings import Ratings
from rulerec.discover.find import least_count
from rulerec.mining.policies import AdaptiveSupport, Apriori, IMSApriori, MSApriori, Policy, count_of
from rulerec.mining.rule_set import RuleSet, Transactions, thresholds

_FEWEST_RULES = 20
_MOST_RULES = 20_000

_ROUND_PERCENTS = (
    90, 70, 50, 40, 30, 25, 20, 15, 10, 7, 5, 3, 2, 1.5, 1, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.02, 0.01
)  # fmt: skip
_LADDER_RULES = (50, 500, 5_000, 50_000)  # the numbers of rules that the offered shares come nearest to
_LADDER_BUDGET = 500_000


def fitting_policy(ratings: Ratings) -> Apriori:
    """The lowest threshold at which rules rest on enough users and are not too many, as a round share.

    Where that leaves hardly any rules, it goes lower, down to two users.

    Examples
    --------
    >>> fitting_policy(rr.load_sample("shop"))
    Apriori(min_support=0.009)
    """
    return ratings.derived.get("fitting policy", lambda: _fitting_policy(Transactions.of_likes(ratings)))


def _fitting_policy(source: Transactions) -> Apriori:
    rows = source.all_rows

    def lowest_count(policy: AdaptiveSupport) -> int:
        minimums = thresholds(source, rows, policy, max_length=3, min_count=2)[2]
        return int(minimums.max(initial=2))

    count = lowest_count(AdaptiveSupport(0, _MOST_RULES))
    if count < least_count(source):
        highest_with_rules = lowest_count(AdaptiveSupport(_FEWEST_RULES, _FEWEST_RULES))
        count = max(count, min(least_count(source), highest_with_rules))
    return Apriori(round_share(count, len(rows)))


def round_share(count: int, total: int) -> float:
    """The share with the fewest digits that asks for exactly this count of the total."""
    if count >= total:
        return 1.0
    scale = 10
    while True:
        share = count * scale // total / scale  # rounded down to one more digit each time
        if share > (count - 1) / total:
            return share
        scale *= 10


def share_of(policy: Policy) -> float | None:
    """The share below which no threshold of a policy falls, if it has one."""
    if isinstance(policy, Apriori):
        return policy.min_support
    return policy.least_support if isinstance(policy, MSApriori | IMSApriori) else None


def with_share(policy: Policy, share: float) -> Policy:
    """The policy with another least share. One that has none gives way to one threshold for all items."""
    if isinstance(policy, MSApriori | IMSApriori):
        return replace(policy, least_support=share)
    return Apriori(share)


def ladder(
    source: Transactions, rows: Ints, policy: Policy, max_length: int | None, min_count: int
) -> dict[float, int]:
    """A few round shares for the policy, from strict to loose, each with the number of rules that it gives."""
    found: dict[float, int] = {}
    for percent in _ROUND_PERCENTS:
        share = round(percent / 100, 6)
        if count_of(share, len(rows)) < 2:
            break
        rule_set = RuleSet.learn(source, rows, with_share(policy, share), max_length, min_count)
        n_rules = rule_set.n_rules(max_length, _LADDER_BUDGET)
        if n_rules is None:
            break
        if n_rules and n_rules not in found.values():
            found[share] = n_rules
        if n_rules > _LADDER_RULES[-1]:
            break

    def nearest(wanted: int) -> float:
        return min(found, key=lambda share: abs(math.log(found[share] / wanted)))

    return {share: found[share] for share in map(nearest, _LADDER_RULES)} if found else {}
