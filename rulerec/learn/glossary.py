"""The glossary's terms. The app's help texts and the report read from here too."""

from typing import NamedTuple


class Term(NamedTuple):
    name: str
    symbol: str  # its notation or formula in plain text; empty where it has none
    text: str


GLOSSARY: dict[str, Term] = {
    # People and their ratings
    "like": Term(
        "Like",
        "rating ≥ own mean",
        "A rating at or above that person’s own mean, unless a fixed threshold is set. "
        "On a 0/1 scale a 1 is a like, and without ratings every row is one.",
    ),
    "dislike": Term(
        "Dislike",
        "rating < own mean",
        "A rating that is not a like. It stays out of the basket, and the item is never recommended.",
    ),
    "unknown": Term("Unknown", "", "An item a person has not rated. Only these can be recommended to them."),
    "basket": Term("Basket", "", "The set of items that one person likes, also called a transaction."),
    "density": Term(
        "Density",
        "ratings ÷ (users × items)",
        "The share of the matrix that is filled in. "
        "In an evaluation it is the share of the ratings kept, to see how a method copes with less data.",
    ),
    "neighbor": Term(
        "Neighbor",
        "",
        "One of the people whose ratings are most similar to a user’s. "
        "Only people with a similarity above 0 count.",
    ),
    "similarity": Term(
        "Similarity",
        "sim(u, v)",
        "How alike two people rate; 1 is the most. Personal rules go by the likes that they share. NRR and "
        "nearest neighbors take the Pearson correlation over all items, with an unrated item counting as 0.",
    ),
    "overlap": Term("Overlap", "", "The number of items that two people have both rated."),
    "min_overlap": Term(
        "Minimum overlap",
        "min_overlap",
        "How many items two people must both have rated before their co-rated similarity counts. "
        "A correlation over very few items is mostly chance.",
    ),
    # Itemsets and rules
    "itemset": Term(
        "Itemset", "{A, B}", "A set of items. Its count is the number of baskets that hold all of them."
    ),
    "frequent": Term(
        "Frequent itemset",
        "count ≥ minimum",
        "An itemset whose support reaches the lowest minimum support among its items.",
    ),
    "candidate": Term(
        "Candidate", "", "An itemset that might be frequent, made by joining two smaller frequent ones."
    ),
    "pruning": Term(
        "Pruning", "", "Dropping a candidate without counting it, because a part of it is already too rare."
    ),
    "closed": Term(
        "Closed itemset",
        "",
        "A frequent itemset that loses at least one basket whichever item is added to it.",
    ),
    "maximal": Term("Maximal itemset", "", "A frequent itemset that is part of no larger frequent itemset."),
    "rule": Term(
        "Rule",
        "X ⇒ y",
        "“People who like all of X also like y.” It is kept when X and y together form a frequent itemset.",
    ),
    "antecedent": Term(
        "Left side", "X", "The items a person must like for a rule to apply, also called its antecedent."
    ),
    "consequent": Term("Right side", "y", "The item that a rule recommends, also called its consequent."),
    "support": Term(
        "Support",
        "count(X and y) ÷ baskets",
        "The share of all baskets that hold every item of the itemset or rule. "
        "It says how common a pattern is.",
    ),
    "confidence": Term(
        "Confidence",
        "count(X and y) ÷ count(X)",
        "Of the people who like a rule’s left side, the share who also like its right side.",
    ),
    "base_rate": Term(
        "Base rate",
        "count(y) ÷ baskets",
        "The share of a group who like an item, whatever else they like. "
        "A rule has to beat it to tell you anything.",
    ),
    "lift": Term(
        "Lift",
        "confidence ÷ base rate",
        "How many times as likely the right side becomes once the left side is liked. "
        "At 1 the left side makes no difference, and below 1 it speaks against.",
    ),
    "leverage": Term(
        "Leverage",
        "support(X and y) − support(X) × support(y)",
        "How much more often both sides occur together than if they were unrelated, as a share of all "
        "baskets.",
    ),
    "conviction": Term(
        "Conviction",
        "(1 − base rate) ÷ (1 − confidence)",
        "How many times as often the rule would be wrong if its sides were unrelated. "
        "It is infinite for a rule that is never wrong.",
    ),
    "redundant": Term(
        "Redundant rule",
        "",
        "A rule is redundant if one with only part of its left side is at least as confident.",
    ),
    "fires": Term(
        "Fires",
        "",
        "A rule fires for someone who likes all of its left side and has not rated its right side.",
    ),
    # Miners
    "apriori": Term(
        "Apriori",
        "",
        "Finds the frequent itemsets size by size, with one minimum support for all items. "
        "It counts only candidates whose parts are all frequent.",
    ),
    "msapriori": Term(
        "MSApriori",
        "MIS = max(β × support, LS)",
        "Apriori with multiple supports: each item’s minimum is a share of its own support, so that rules "
        "about rare items are not lost.",
    ),
    "imsapriori": Term(
        "IMSApriori",
        "MIS = max(support − SD, LS)",
        "An improved MSApriori, and the NRR paper’s choice: each item’s minimum lies a fixed difference "
        "below its own support.",
    ),
    "support_difference": Term(
        "Support difference",
        "SD = λ × (1 − α)",
        "How far IMSApriori lets an itemset fall short of an item’s own support. It is the same for all items.",
    ),
    "fp_tree": Term(
        "FP-tree",
        "",
        "All baskets in one tree. Each is a path, most common item first, and paths that start alike share nodes.",
    ),
    "fp_growth": Term(
        "FP-growth",
        "",
        "Finds the frequent itemsets in an FP-tree without candidates. "
        "The paths that lead to an item make its conditional tree, which is mined in the same way.",
    ),
    "eclat": Term(
        "Eclat",
        "",
        "Keeps the list of baskets of each itemset, and counts a larger one by intersecting two lists. "
        "rulerec’s own miner works so.",
    ),
    # Chance
    "p_value": Term(
        "p-value",
        "p",
        "How often chance alone would put two sides together at least this often, by Fisher’s exact test. "
        "It is not the probability that the rule is wrong.",
    ),
    "p_adjusted": Term(
        "Corrected p-value",
        "p × tests",
        "The p-value after allowing for all the rules that could have been found. "
        "Try enough rules, and some look strong by luck.",
    ),
    "real_rule": Term(
        "Real rule",
        "corrected p ≤ 0.05",
        "A rule that chance is unlikely to have made. That does not make its left side the cause of its right.",
    ),
    "lift_low": Term(
        "Lower bound on lift",
        "",
        "The least lift that the counts make plausible. "
        "A rule on few baskets has a wide interval, and so a low bound.",
    ),
    "bundle": Term("Bundle", "", "A set of items that are often in the same order."),
    "attach_rate": Term(
        "Attach rate", "", "Of the orders with one part of a bundle, the share that hold the rest of it too."
    ),
    # Thresholds
    "policy": Term(
        "Threshold policy",
        "",
        "How each item’s minimum support is set. "
        "Apriori uses one value for all; MSApriori and IMSApriori ask less of rare items.",
    ),
    "minimum_support": Term(
        "Minimum support",
        "MIS",
        "The share of baskets an itemset needs to be frequent. "
        "Lower it for more rules, each resting on fewer people.",
    ),
    "least_support": Term(
        "Least support",
        "LS",
        "The floor under every item’s minimum support. Lower it to find rules about rarer items.",
    ),
    "beta": Term(
        "Beta",
        "MIS = max(β × support, LS)",
        "MSApriori asks each item for this share of its own support. "
        "At 0, every item gets the least support.",
    ),
    "alpha": Term(
        "Alpha",
        "SD = λ × (1 − α)",
        "IMSApriori lets an itemset fall short of an item’s own support by a fixed difference, SD. "
        "A higher alpha shrinks that difference, which leaves fewer itemsets.",
    ),
    "statistic": Term(
        "Statistic",
        "λ",
        "The typical item support from which IMSApriori takes its difference: the mean, median, mode or "
        "maximum. A larger value leaves more itemsets.",
    ),
    "adaptive_support": Term(
        "Adaptive support",
        "",
        "Gives each rule set its own minimum support, chosen to bring its number of rules near a range you "
        "name.",
    ),
    "max_length": Term(
        "Longest itemset",
        "max_length",
        "The most items in a rule, both sides together. Each one more multiplies the work; 3 is usual.",
    ),
    # The graphs
    "fig": Term(
        "Frequent Itemset Graph",
        "FIG",
        "The frequent itemsets in levels, each linked to those with one more item. "
        "Walking it along a person’s likes finds the rules that fire.",
    ),
    "efig": Term(
        "Extended Frequent Itemset Graph",
        "EFIG",
        "The FIG plus those parts of its itemsets that are not frequent themselves. "
        "The walk restarts from them, and finds the rules that the FIG loses.",
    ),
    "added_node": Term(
        "Added node",
        "",
        "An itemset that is not frequent, but is part of one that is. "
        "The EFIG keeps it because it is the left side of a rule.",
    ),
    # Recommending
    "nrr": Term(
        "Neighborhood-restricted Rule-based Recommender",
        "NRR",
        "The paper’s method. It mines a rule set for each user from their neighbors alone, then lets the "
        "neighbors’ rule sets vote too.",
    ),
    "personal_rules": Term(
        "Personal rules",
        "WeightedNRR",
        "The method that the app opens on. "
        "A rule counts by a learned weight, and fires for you only where your own neighbors bear it out.",
    ),
    "witness": Term(
        "Witness",
        "",
        "One of your neighbors who likes both sides of a rule. A personal rule needs some to fire.",
    ),
    "recency": Term("Recency", "", "A recent like fires its rules more strongly than an old one."),
    "trend": Term("Trend", "", "How much an item has been in demand lately."),
    "repeat": Term(
        "Repeat purchase", "", "Buying an item again. A list with repeats may hold what was bought before."
    ),
    "global_rules": Term(
        "Global rules",
        "",
        "One rule set, mined from all users. An item scores the best confidence among the rules that fire.",
    ),
    "knn": Term(
        "Nearest neighbors",
        "kNN",
        "Recommends what the most similar people rate above their own mean, without rules.",
    ),
    "n_learn": Term(
        "Neighbors to learn from",
        "k-learn",
        "How many neighbors’ baskets each person’s rules are mined from. "
        "Fewer make the rules more personal, and more make the counts steadier.",
    ),
    "n_predict": Term(
        "Neighbors to consult",
        "k-predict",
        "How many neighbors’ rule sets are consulted beside the user’s own. More of them reach more items.",
    ),
    "n_neighbors": Term("Neighbors", "k", "How many of the most similar people have a say in a score."),
    "score": Term(
        "Score",
        "Σ contributions",
        "What a list is sorted by: the sum of an item’s contributions. "
        "It ranks items for one person and method, and is neither a rating nor a probability.",
    ),
    "contribution": Term(
        "Contribution",
        "",
        "One term of a score. In Personal rules it comes from a rule’s learned weight. "
        "In NRR it is a rule set’s weight times the confidence of its best rule for the item.",
    ),
    "weight": Term(
        "Weight",
        "w",
        "How much a piece of evidence counts. NRR gives your own rule set 1 and a neighbor’s their "
        "similarity; the method “Personal rules” learns a weight for each rule.",
    ),
    "uplift": Term(
        "Uplift",
        "confidence − base rate",
        "What a rule adds above the item’s base rate. Only this part is owed to the items you liked.",
    ),
    "penalty": Term(
        "Penalty",
        "",
        "How strongly learned weights are pulled toward 0. "
        "Too low trusts coincidences, and too high blurs tastes.",
    ),
    "counterfactual": Term(
        "Counterfactual",
        "",
        "Likes which, if taken back, would drop an item from the list of recommendations.",
    ),
    "business_rule": Term(
        "Business rule",
        "",
        "A rule written by hand to steer the list. "
        "Explanations name it, and keep it apart from mined evidence.",
    ),
    # Evaluating
    "split": Term(
        "Split", "", "Hiding some ratings as a test set, so that a method is judged on what it has not seen."
    ),
    "backtest": Term(
        "Backtest",
        "",
        "Learning from what happened before a day, and judging the lists by what people chose after it. "
        "It shows what they chose anyway, and does not measure extra sales.",
    ),
    "hit_rate": Term("Hit rate", "", "The share of people with at least one hit on their list."),
    "protocol": Term(
        "Protocol",
        "",
        "What a method is asked in an evaluation: to search all unrated items for a top 10, or, as in the "
        "NRR paper, only to order each person’s hidden items.",
    ),
    "hit": Term("Hit", "", "A recommended item that turns out to be one of the person’s hidden likes."),
    "precision": Term(
        "Precision", "hits ÷ recommended", "The share of the recommended items that are hidden likes."
    ),
    "recall": Term(
        "Recall", "hits ÷ hidden likes", "The share of a person’s hidden likes that were recommended."
    ),
    "f1": Term(
        "F1",
        "2 × precision × recall ÷ (precision + recall)",
        "Precision and recall in one number, which is high only when both are.",
    ),
    "ndcg": Term(
        "nDCG",
        "DCG ÷ ideal DCG",
        "Scores a list from 0 to 1 by its hits, counting a hit near the top for more. "
        "1 is the best possible list.",
    ),
    "coverage": Term("Coverage", "", "The share of the catalog that appears in at least one person’s list."),
    "fake_profile": Term(
        "Fake profile",
        "",
        "An invented user whose ratings are chosen to push one item into real people’s lists.",
    ),
}


def help_text(key: str) -> str:
    """The term's definition, for the `help=` of a widget."""
    return GLOSSARY[key].text


def find_terms(words: str = "") -> list[Term]:
    """The terms that hold all these words, in alphabetical order. Those with them in the name come first."""

    def holds(text: str) -> bool:
        return all(word in text.casefold() for word in words.casefold().split())

    found = [term for term in GLOSSARY.values() if holds(" ".join(term))]
    return sorted(found, key=lambda term: (not holds(term.name), term.name.casefold()))
