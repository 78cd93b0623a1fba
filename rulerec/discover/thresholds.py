"""A threshold that suits some data, for those who want mined rules and have none in mind."""

import math

from rulerec.data.ratings import Ratings
from rulerec.discover.find import least_count
from rulerec.mining.policies import AdaptiveSupport, Apriori
from rulerec.mining.rule_set import Transactions, thresholds

_FEWEST_RULES = 20
_MOST_RULES = 20_000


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

    few_enough = lowest_count(AdaptiveSupport(0, _MOST_RULES))
    count = few_enough
    if few_enough < least_count(source):
        still_some = lowest_count(AdaptiveSupport(_FEWEST_RULES, _FEWEST_RULES))
        count = max(few_enough, min(least_count(source), still_some))
    return Apriori(round_share(count, len(rows)))


def round_share(count: int, total: int) -> float:
    """The share with the fewest digits that asks for exactly this count of the total."""
    if count >= total:
        return 1.0
    digits = 1
    while math.floor(count * 10**digits / total) / 10**digits <= (count - 1) / total:
        digits += 1
    return math.floor(count * 10**digits / total) / 10**digits
