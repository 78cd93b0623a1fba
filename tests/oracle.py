"""Slow twins of the library, written from the definitions in exact fractions. They share no code with it.

Ids are whole numbers, baskets are sets, and a table is {user: {item: rating}}.
"""

import math
import random
import statistics
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pandas as pd

import rulerec as rr

# Random data


def random_baskets(seed, n_baskets, n_items=8):
    """Common and rare items, two that mostly come together, and some empty baskets."""
    rng = random.Random(seed)
    chances = {item: rng.choice([0.1, 0.25, 0.5, 0.8, 0.95]) for item in range(5, 5 + n_items)}
    baskets = [{item for item in chances if rng.random() < chances[item]} for _ in range(n_baskets)]
    for basket in baskets:
        if 5 in basket and rng.random() < 0.9:
            basket.add(10)
        if rng.random() < 0.05:
            basket.clear()
    return baskets


def random_table(seed, n_users, n_items=9, scale=(1, 2, 3, 4, 5)):
    """Users of two tastes. A few are copies of another, so that similarities tie."""
    rng = random.Random(seed)
    items = range(5, 5 + n_items)
    tastes = [{item: (rng.choice([0.2, 0.5, 0.9]), rng.choice(scale)) for item in items} for _ in range(2)]
    table = {}
    for user in range(1, n_users + 1):
        row = {
            item: usual if rng.random() < 0.5 else rng.choice(scale)
            for item, (chance, usual) in rng.choice(tastes).items()
            if rng.random() < chance
        }
        copy = table and rng.random() < 0.1
        table[user] = dict(rng.choice(list(table.values()))) if copy else row or {5: scale[-1]}
    return table


def as_ratings(table, **options):
    rows = [(user, item, value) for user, row in table.items() for item, value in row.items()]
    random.Random(0).shuffle(rows)
    return rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id", "rating"]), **options)


POLICIES = [
    rr.Apriori(0.2),
    rr.MSApriori(0.1, beta=0.7),
    rr.IMSApriori(0.1),
    rr.IMSApriori(0.07, alpha=0.3, statistic="median"),
    rr.IMSApriori(0.15, alpha=0.6, statistic="mode"),
    rr.IMSApriori(0.05, alpha=0.8, statistic="max"),
    rr.ItemSupports({5: 0.05, 7: 0.9, 10: 0.15}, default=0.4),
    rr.AdaptiveSupport(10, 40),
]

# Itemsets and rules


def exact(number):
    """The fraction that a float stands for."""
    return Fraction(number).limit_denominator(10**6)


def count(baskets, itemset):
    return sum(itemset <= basket for basket in baskets)


def subsets(items, longest=None):
    """From the empty one up."""
    sizes = range(len(items) + 1 if longest is None else longest + 1)
    return [frozenset(subset) for size in sizes for subset in combinations(sorted(items), size)]


def _occurring(baskets, max_length):
    return Counter(subset for basket in baskets for subset in subsets(basket, max_length) if subset)


def minimum_counts(baskets, policy, max_length, min_count=1):
    n = len(baskets)
    supports = {item: Fraction(c, n) for item, c in Counter(i for basket in baskets for i in basket).items()}
    if not supports:
        return {}
    match policy:
        case rr.Apriori():
            shares = dict.fromkeys(supports, exact(policy.min_support))
        case rr.MSApriori():
            shares = {
                i: max(exact(policy.beta) * s, exact(policy.least_support)) for i, s in supports.items()
            }
        case rr.IMSApriori():
            statistic = {
                "mean": statistics.mean,
                "median": statistics.median,
                "mode": lambda values: min(statistics.multimode(values)),
                "max": max,
            }[policy.statistic]
            difference = statistic(list(supports.values())) * (1 - exact(policy.alpha))
            shares = {i: max(s - difference, exact(policy.least_support)) for i, s in supports.items()}
        case rr.ItemSupports():
            shares = {item: exact(policy.supports.get(str(item), policy.default)) for item in supports}
        case rr.AdaptiveSupport():
            shares = dict.fromkeys(supports, Fraction(_adaptive(baskets, policy, max_length, min_count), n))
    return {item: max(math.ceil(share * n), min_count) for item, share in shares.items()}


def _adaptive(baskets, policy, max_length, min_count):
    occurring = _occurring(baskets, max_length)

    def n_rules(threshold):
        return sum(len(s) for s, c in occurring.items() if len(s) > 1 and c >= max(threshold, min_count))

    threshold = 1
    while n_rules(threshold) > policy.max_rules:
        threshold += 1
    return threshold - 1 if threshold > 1 and n_rules(threshold) < policy.min_rules else threshold


def frequent(baskets, policy, max_length, min_count=1):
    """{itemset: count}"""
    minimums = minimum_counts(baskets, policy, max_length, min_count)
    occurring = _occurring(baskets, max_length)
    return {s: c for s, c in occurring.items() if c >= min(minimums[item] for item in s)}


def rules(baskets, itemsets):
    """{(left side, item): (count, count of the left side)}, empty left sides among them."""
    return {
        (itemset - {item}, item): (both, count(baskets, itemset - {item}))
        for itemset, both in itemsets.items()
        for item in itemset
    }


def measures(baskets, left, item):
    both, x, y = (Fraction(count(baskets, s), len(baskets)) for s in (left | {item}, left, {item}))
    return {
        "antecedent support": x,
        "consequent support": y,
        "support": both,
        "confidence": both / x,
        "lift": both / x / y,
        "leverage": both - x * y,
        "conviction": math.inf if both == x else (1 - y) / (1 - both / x),
    }


def is_redundant(rule, all_rules):
    left, item = rule
    return any(
        Fraction(*all_rules[part, item]) >= Fraction(*all_rules[rule])
        for part in subsets(left)
        if part != left and (part, item) in all_rules
    )


def efig(baskets, itemsets):
    """({node: count}, edges): the frequent itemsets and all their subsets."""
    nodes = {part: count(baskets, part) for itemset in itemsets for part in subsets(itemset) if part}
    return nodes, {(node - {item}, node) for node in nodes for item in node if len(node) > 1}


def best_rules(all_rules, likes, seen):
    """{item: (left side, count, count of the left side)}"""
    best = {}
    for (left, item), (both, base) in sorted(
        all_rules.items(), key=lambda r: (-Fraction(*r[1]), -r[1][0], len(r[0][0]), sorted(r[0][0]))
    ):
        if left <= likes and item not in seen:
            best.setdefault(item, (left, both, base))
    return best


# People


def mean(row):
    return sum(map(exact, row.values())) / len(row)


def threshold(table, row):
    return 1 if {value for other in table.values() for value in other.values()} <= {0, 1} else mean(row)


def likes(row, at_least):
    return {item for item, value in row.items() if exact(value) >= at_least}


def _correlation(xs, ys):
    if not xs:
        return 0.0
    n, xs, ys = len(xs), list(map(exact, xs)), list(map(exact, ys))
    covariance = n * sum(x * y for x, y in zip(xs, ys, strict=True)) - sum(xs) * sum(ys)
    variances = (n * sum(x * x for x in xs) - sum(xs) ** 2) * (n * sum(y * y for y in ys) - sum(ys) ** 2)
    return math.copysign(math.sqrt(covariance**2 / variances), covariance) if variances else 0.0


class People:
    """A table with its likes and neighbors. A person is (ratings, likes, own user id or None)."""

    def __init__(self, table, measure="pearson", min_overlap=3):
        self.table, self.measure, self.min_overlap = table, measure, min_overlap
        self.catalog = sorted({item for row in table.values() for item in row})
        self.likes = {user: likes(row, threshold(table, row)) for user, row in table.items()}
        self._rankings = {}

    def person(self, user):
        return self.table[user], self.likes[user], user

    def similarity(self, person, other):
        """(similarity, overlap)"""
        (row, liked, _), theirs = person, self.table[other]
        if self.measure == "cosine":
            common = len(liked & self.likes[other])
            return (common / math.sqrt(len(liked) * len(self.likes[other])) if common else 0.0), common
        common = sorted(row.keys() & theirs.keys())
        if len(common) < (self.min_overlap if self.measure == "corated" else 1):
            return 0.0, len(common)
        items = common if self.measure == "corated" else self.catalog
        return _correlation([row.get(i, 0) for i in items], [theirs.get(i, 0) for i in items]), len(common)

    def neighbors(self, person, k):
        """[(user, similarity, overlap)], most similar first."""
        key = frozenset(person[0].items()), frozenset(person[1]), person[2]
        if key not in self._rankings:
            others = [(user, *self.similarity(person, user)) for user in self.table if user != person[2]]
            ranked = sorted(others, key=lambda other: (-round(other[1], 12), other[0]))
            self._rankings[key] = [other for other in ranked if other[1] > 0]
        return self._rankings[key][:k]

    def nrr_terms(self, person, seen, model):
        """{(whose rule set, item): (weight, left side, count, count of the left side)}"""
        sets = [("own", person, 1.0)]
        sets += [(user, self.person(user), s) for user, s, _ in self.neighbors(person, model.n_predict)]
        terms = {}
        for name, owner, weight in sets:
            baskets = [self.likes[user] for user, _, _ in self.neighbors(owner, model.n_learn)]
            found = rules(baskets, frequent(baskets, model.policy, model.max_length, min_count=2))
            for item, rule in best_rules(found, person[1], seen).items():
                terms[name, item] = weight, *rule
        return terms

    def knn_scores(self, person, k):
        neighbors = self.neighbors(person, k)
        purchases = all(value == 1 for row in self.table.values() for value in row.values())
        scores = Counter()
        for user, similarity, _ in neighbors:
            for item, value in self.table[user].items():
                vote = 1 if purchases else value - mean(self.table[user])
                scores[item] += similarity * vote / sum(s for _, s, _ in neighbors)
        return {item: score for item, score in scores.items() if item not in person[0]}


def ranking(scores):
    """The items with a score above 0, best first; equal scores go by id."""
    rounded = {item: round(float(score), 12) for item, score in scores.items()}
    return sorted((item for item in rounded if rounded[item] > 0), key=lambda item: (-rounded[item], item))
