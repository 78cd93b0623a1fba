"""The methods that the app offers, by the key that stands for each in a link."""

from typing import NamedTuple

import rulerec as rr


class Method(NamedTuple):
    title: str
    about: str
    model: type[rr.Recommender]


METHODS = {
    "nrr": Method("Personal rules (NRR)", "The paper’s method: rules found among similar people.", rr.NRR),
    "weighted": Method(
        "Weighted rules", "Rules that count by a learned weight. The most accurate.", rr.WeightedNRR
    ),
    "global": Method("Global rules", "One set of rules, found among all users.", rr.GlobalRules),
    "knn": Method("Nearest neighbors", "What similar people rated highly. No rules.", rr.UserKNN),
    "popular": Method("Most popular", "The same list for everyone. No rules.", rr.Popular),
}
