"""A threshold that suits the data, for those who want mined rules and have none in mind."""

from rulerec.data.ratings import Ratings
from rulerec.discover.find import least_count
from rulerec.mining.policies import AdaptiveSupport, Apriori, IMSApriori, MSApriori, Policy
from rulerec.mining.rule_set import Transactions, thresholds

_FEWEST_RULES = 20
_MOST_RULES = 20_000


def fitting_policy(ratings: Ratings) -> Apriori:
    """The lowest threshold at which rules rest on enough users and are not too many, as a round share.

    Where that leaves hardly any rules, it goes lower, down to two users.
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
