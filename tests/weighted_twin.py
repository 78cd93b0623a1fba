"""The formulas of docs/weighted.md, slowly: on sets and dense float64 arrays, with one regression per item."""

import numpy as np
import oracle


def regress(inputs, target, penalties, importance):
    """Ridge weights, by least squares with a row added for each penalty."""
    roots = np.sqrt(importance)
    stacked = np.vstack([inputs * roots[:, None], np.diag(np.sqrt(penalties))])
    return np.linalg.lstsq(stacked, np.append(target * roots, np.zeros(len(penalties))))[0]


def relative(sizes):
    return sizes / np.average(sizes, weights=sizes)


def shared_neighbors(people, person, k):
    """[(user, similarity, overlap)] by the "shared" similarity, most similar first."""
    row, liked, own_id = person
    fans = {item: sum(item in likes for likes in people.likes.values()) for item in people.catalog}
    weight = {item: round(4 * (len(people.likes) / max(count, 1)) ** 0.25) for item, count in fans.items()}
    own = {item: weight[item] * (1 if item in liked else 0.5) for item in row}
    found = []
    for user, theirs in people.likes.items():
        common = theirs & own.keys()
        if common and theirs - liked and user != own_id:
            scale = sum(own.values()) ** 0.7 * sum(weight[item] for item in theirs) ** 0.3
            found.append(
                (user, sum(own[item] for item in common) / scale, len(row.keys() & people.table[user].keys()))
            )
    return sorted(found, key=lambda other: (-round(other[1], 12), other[0]))[:k]


MIX = {"neighbors": 0.4}


class Twin:
    """WeightedNRR without time terms, under `MIX`. A person is (ratings, likes, own user id or None)."""

    def __init__(self, table, penalty, n_neighbors, min_count=2, head=1200, companions=32, kept=200):
        self.people = people = oracle.People(table)
        self.n_neighbors, self.min_count = n_neighbors, min_count
        items = people.catalog
        rated = np.array([[item in row for item in items] for row in table.values()], float)
        liked = np.array([[item in people.likes[user] for item in items] for user in table], float)
        inputs = liked + 0.6 * (rated - liked)
        importance = (1 + inputs.sum(axis=1)) ** -0.7
        importance /= np.average(importance, weights=inputs.sum(axis=1))
        sizes, raters, fans, both = (
            importance @ inputs**2,
            rated.sum(axis=0),
            liked.sum(axis=0),
            liked.T @ liked,
        )
        penalties = penalty * relative(sizes) ** 0.45

        eligible = sorted(np.flatnonzero(fans >= min_count), key=lambda y: -raters[y])
        in_head = eligible[:head]
        weights = np.zeros(both.shape)
        for y in eligible:
            others = [x for x in in_head if x != y]
            if y not in in_head:
                others = [x for x in range(len(items)) if x != y and both[x, y] >= min_count]
                others = sorted(others, key=lambda x: -(both[x, y] ** 2) / fans[x])[:companions]
            weights[others, y] = regress(inputs[:, others], inputs[:, y], penalties[others], importance)
        for rare in eligible[head:]:
            totals = sizes + penalties
            weights[rare, in_head] = 0.35 * weights[in_head, rare] * totals[in_head] / totals[rare]

        weights *= relative(raters) ** -0.23
        weights *= both / (both + 2) * (both >= min_count)
        spread = importance @ (inputs[:, in_head] @ sizes[in_head]) ** 2 / (sizes[in_head] ** 2).sum()
        weights *= 1 + penalty / spread
        within_head = sorted(((x, y) for x in in_head for y in in_head), key=lambda pair: -abs(weights[pair]))
        for pair in within_head[kept * len(in_head) :]:
            weights[pair] = 0
        self.damping = dict(zip(items, relative(np.maximum(fans, 1e-9)) ** -0.5, strict=True))
        self.weights = {(items[x], items[y]): weights[x, y] for x, y in np.argwhere(weights)}

    def neighbors(self, person):
        return [user for user, _, _ in shared_neighbors(self.people, person, self.n_neighbors)]

    def fired(self, person):
        """{(x, y): (contribution, the neighbors who like both, their part of it)}, also for a y that is rated."""
        row, likes, _ = person
        neighbors = self.neighbors(person)
        parts = {}
        for (x, y), weight in self.weights.items():
            witnesses = [user for user in neighbors if {x, y} <= self.people.likes[user]]
            if x in row and len(witnesses) >= self.min_count:
                strength = 1 if x in likes else 0.5
                support = len(witnesses) * self.damping[x] * self.damping[y]
                parts[x, y] = strength * weight, strength * support, witnesses

        def sums(part):
            new = [y for y in self.people.catalog if y not in row]
            return np.array(
                [sum(each[part] for (_, right), each in parts.items() if right == y) for y in new]
            )

        scale = MIX["neighbors"] * np.linalg.norm(sums(0).clip(0)) / (np.linalg.norm(sums(1)) or np.inf)
        return {
            (x, y): (weight + scale * support, witnesses, scale * support)
            for (x, y), (weight, support, witnesses) in parts.items()
        }

    def scores(self, person):
        scores = dict.fromkeys(self.people.catalog, 0.0)
        for (_, y), (contribution, _, _) in self.fired(person).items():
            scores[y] += 0 if y in person[0] else contribution
        return list(scores.values())
