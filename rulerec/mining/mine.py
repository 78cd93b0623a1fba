"""The way into the miner."""

from rulerec.core.checks import check_count
from rulerec.mining.baskets import Baskets, as_transactions
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.policies import Policy, check_named_items, check_policy
from rulerec.mining.rule_set import RuleSet


def mine(
    baskets: Baskets,
    policy: Policy,
    max_length: int | None = 3,
    *,
    min_count: int = 1,
    budget: int = DEFAULT_BUDGET,
) -> Itemsets:
    """Find the frequent itemsets of some baskets. Their table, rules and graphs come from the result.

    Parameters
    ----------
    baskets : iterable of collections, Ratings, DataFrame, ndarray or sparse matrix
        Lists of items, in which None, NaN and "" are padding. Or a one-hot table with a row for each basket,
        whose items are its column labels or numbers. Of a `Ratings`, each user's likes are a basket, and any
        other frame is read as `Ratings.from_frame` reads it.
    policy : Apriori, MSApriori, IMSApriori, ItemSupports or AdaptiveSupport
        What makes an itemset frequent.
    max_length : int or None, default 3
        The most items in an itemset. None sets no limit.
    min_count : int, default 1
        The fewest baskets that make an itemset frequent, whatever the policy says.
    budget : int, default 10,000,000
        More itemsets than this raise a `BudgetError`.

    Examples
    --------
    >>> rr.mine([["tea", "jam"], ["tea", "jam"], ["tea"], ["milk"]], rr.Apriori(0.5))
    <Itemsets: 3 frequent in 4 transactions>
    >>> one_hot = pd.DataFrame({"tea": [1, 1, 1, 0], "jam": [1, 1, 0, 0]})
    >>> rules = rr.mine(one_hot, rr.Apriori(0.5)).rules(0.9)
    >>> rules[["antecedents", "consequents", "confidence"]].to_numpy().tolist()
    [[frozenset({'jam'}), frozenset({'tea'}), 1.0]]
    """
    rule_set = rule_set_of(baskets, policy, max_length, min_count)
    return Itemsets(rule_set, max_length, budget)


def rule_set_of(baskets: Baskets, policy: Policy, max_length: int | None, min_count: int) -> RuleSet:
    """The rule set of all the baskets, after checking the settings."""
    check_mining(policy, max_length, min_count)
    source = as_transactions(baskets)
    check_named_items(policy, source.item_ids)
    return RuleSet.learn(source, source.all_rows, policy, max_length, min_count)


def check_mining(policy: Policy, max_length: int | None, min_count: int) -> None:
    """Refuse settings that the miner cannot use."""
    check_policy(policy)
    check_count("min_count", min_count)
    if max_length is not None:
        check_count("max_length", max_length)
