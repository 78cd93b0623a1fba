"""The lessons and their steps. An idea holds for any table; what depends on the table is computed."""

from typing import NamedTuple

from rulerec.learn import examples
from rulerec.learn.grid import Grid


class Step(NamedTuple):
    label: str
    idea: str  # terms to stress stand between asterisks
    example: Grid | None = None  # where the step has a table of its own


class Lesson(NamedTuple):
    number: int
    page: str  # its file in pages/
    title: str
    example: Grid
    steps: tuple[Step, ...]
    reminder: str  # what its exercises need
    dislikes: bool = False  # whether its table tells a dislike from an unknown


_LESSONS = (
    Lesson(
        1,
        "learn_1_baskets",
        "From ratings to baskets",
        examples.STARS,
        (
            Step(
                "Ratings",
                "A recommender starts from a table: a row for each person, a column for each item. "
                "An empty cell is *unknown*, which is not the same as a low rating.",
            ),
            Step(
                "Likes",
                "Some people are generous with stars and some are strict. So a *like* is a rating at or "
                "above that person’s own mean, and anything below it is a *dislike*.",
            ),
            Step(
                "Baskets",
                "A person’s likes are their *basket*. Rules are learned from baskets alone, and only an item "
                "that the person has not rated is ever recommended.",
            ),
        ),
        "Density = ratings ÷ cells. A like is a rating at or above the person’s own mean.",
        dislikes=True,
    ),
    Lesson(
        2,
        "learn_2_measures",
        "Support, confidence and lift",
        examples.GROCERIES,
        (
            Step(
                "Support",
                "A *rule* X ⇒ y says that people who like X also like y. "
                "Its *support* is how common it is: the share of all baskets that hold both sides.",
            ),
            Step(
                "Confidence",
                "*Confidence* is how often the rule comes true. "
                "Look only at the baskets with the left side: what share of them hold the right side too?",
            ),
            Step(
                "Lift",
                "The *base rate* is how common the right side is anyway. *Lift* is confidence over base "
                "rate: above 1 the left side makes it more likely, and below 1 less.",
            ),
            Step(
                "The trap",
                "A rule can be right most of the time and still *mean nothing*, if its right side is in most "
                "baskets anyway. Can you spot one?",
            ),
        ),
        "Support = both sides ÷ all baskets. Confidence = both sides ÷ left side. "
        "Base rate = right side ÷ all baskets. Lift = confidence ÷ base rate.",
    ),
    Lesson(
        3,
        "learn_3_apriori",
        "Apriori, step by step",
        examples.BREAKFASTS,
        (
            Step(
                "Frequent",
                "Rules come from *itemsets*: sets of items that share baskets. An itemset is *frequent* when "
                "its count of baskets reaches a *minimum support* that you choose.",
            ),
            Step(
                "Join, prune, count",
                "Adding an item never adds a basket. So *Apriori* builds *candidates* from frequent itemsets "
                "only, and *prunes* any with a part that is not frequent.",
            ),
            Step(
                "The work saved",
                "Each further item doubles the number of itemsets. "
                "Apriori finds *all* the frequent ones, and skips whatever cannot be frequent.",
            ),
        ),
        "Round the minimum count up. "
        "A candidate is pruned if any part of it is not frequent; otherwise it is counted.",
    ),
    Lesson(
        4,
        "learn_4_rare_items",
        "The rare-item problem",
        examples.RARE_PAIR,
        (
            Step(
                "One threshold",
                "Apriori asks the same of every item. Set the minimum high, and rules about *rare items* are "
                "lost. Set it low, and chance pairs of common items flood in.",
            ),
            Step(
                "MSApriori",
                "*MSApriori* gives each item its own minimum: a share *β* of its count, but never below a "
                "floor, the *least support*. A pair needs only the *lower* of its two minimums.",
            ),
            Step(
                "IMSApriori",
                "A share leaves a rare item almost no slack. *IMSApriori* gives every item the same slack: "
                "its minimum is its count less a *support difference*, SD.",
            ),
            Step(
                "Side by side",
                "The three miners differ *only* in each item’s minimum. "
                "Which of them keeps the strong pairs with the fewest weak ones?",
            ),
        ),
        "MSApriori: max(β × count, floor). "
        "IMSApriori: max(count − SD, floor), where SD = mean count × (1 − α). "
        "The floor is the least support as a count. Round up. A pair needs the lower of its two minimums.",
    ),
    Lesson(
        5,
        "learn_5_efig",
        "From FIG to EFIG",
        examples.GAP,
        (
            Step(
                "The FIG",
                "The *Frequent Itemset Graph* links each frequent itemset to those with one item more. "
                "When items have their own minimums, a part of a frequent itemset can be *missing*.",
            ),
            Step(
                "Walk the FIG",
                "To recommend, walk depth first through the nodes that a visitor likes entirely. "
                "A linked node with *one new item* is a rule for that item.",
            ),
            Step(
                "Add nodes",
                "The *Extended* FIG closes the gaps. It adds every part of a frequent itemset that is not "
                "frequent itself, with its count from the baskets.",
            ),
            Step(
                "Walk the EFIG",
                "Walk as before, then *restart* from each added node that the visitor likes. "
                "Now every rule that applies to them is found.",
            ),
        ),
        "The walk enters nodes made of the visitor’s likes, and reads a rule off each linked node with one "
        "new item. Confidence = count of the larger node ÷ count of the node.",
    ),
    Lesson(
        6,
        "learn_6_neighborhoods",
        "Why neighborhoods",
        examples.TOY,
        (
            Step(
                "Global rules",
                "A rule *fires* for someone who likes its whole left side. *Global rules* are one set for "
                "everyone: an item scores the best confidence that fires, whoever is behind it.",
            ),
            Step(
                "Similarity",
                "People who rate like you are better guides. *Similarity* is the correlation of two rows, "
                "from −1 to 1. Your *neighbors* are the most similar people above 0. Of two who are equally "
                "similar, the one higher in the table comes first.",
            ),
            Step(
                "Rule sets",
                "*NRR* mines each person’s rules from their neighbors alone. "
                "A rule needs 2 people, and up to two of your likes on its left. "
                "An item takes the *best confidence*, or its base rate if that is as good.",
            ),
            Step(
                "The sum",
                "Your own rule set has *weight* 1, and a neighbor’s has their similarity to you. "
                "An item’s *score* is the sum of weight × confidence.",
            ),
            Step(
                "Uplift",
                "An item may score just because the neighbors like it anyway. "
                "A rule earns only its *uplift*: the part of its confidence above the base rate.",
                examples.SEQUEL,
            ),
        ),
        "Similarity = (n × shared − a × b) ÷ √(a × (n − a) × b × (n − b)), for n items and two people with a "
        "and b likes. Score = Σ weight × best confidence; the own rule set has weight 1, and a neighbor’s "
        "has their similarity.",
        dislikes=True,
    ),
    Lesson(
        7,
        "learn_7_trust",
        "Can you trust it?",
        examples.TWO_TASTES,
        (
            Step(
                "Split",
                "A method cannot be judged on what it has seen. So *hide* a quarter of the ratings, learn "
                "from the rest, and see whether it finds the hidden likes.",
            ),
            Step(
                "Hits",
                "A *hit* is a hidden like on the list. *Precision* is how much of the list is right, "
                "*recall* is how many hidden likes it finds, and *F1* balances the two.",
            ),
            Step(
                "Protocols",
                "The NRR paper only *orders each person’s hidden items*. People mostly rate what they like, "
                "so this can flatter any method with a score for everything, such as popularity.",
            ),
            Step(
                "Fake profiles",
                "A seller adds *fake profiles* that love one item, and rate others as a disguise. "
                "The paper says that rule methods resist this. Do they?",
            ),
        ),
        "Precision = hits ÷ places on the list. Recall = hits ÷ hidden likes. "
        "F1 = 2 × precision × recall ÷ (precision + recall).",
        dislikes=True,
    ),
    Lesson(
        8,
        "learn_8_faster",
        "Faster than Apriori",
        examples.BREAKFASTS,
        (
            Step(
                "Build a tree",
                "Apriori reads every basket again for each size of itemset. An *FP-tree* holds them all at "
                "once: each basket is a path, and baskets that start alike *share* their first nodes.",
            ),
            Step(
                "Mine the tree",
                "*FP-growth* needs no candidates. An item’s count is the sum of its nodes. The paths that "
                "lead to them make a smaller *conditional tree*, which is mined in the same way.",
            ),
            Step(
                "Eclat",
                "*Eclat* turns the table round, and gives each item the list of its baskets. "
                "The baskets of a larger itemset are the *intersection* of two lists.",
            ),
            Step(
                "The work",
                "The three miners find *exactly the same* itemsets. They differ in how much they read and count.",
            ),
        ),
        "Drop the rare items, and sort each basket by the items’ counts, the most common first. "
        "Baskets that start alike share nodes. Eclat counts an itemset by intersecting two lists of baskets.",
    ),
    Lesson(
        9,
        "learn_9_chance",
        "Is this rule real?",
        examples.PARTY,
        (
            Step(
                "Shuffle",
                "*Shuffle* each column on its own. Every item keeps its count, and every true link is gone. "
                "Whatever still looks strong is *chance*.",
            ),
            Step(
                "The test",
                "*Fisher’s test* counts all possible shuffles. A rule’s *p-value* is the share of them in "
                "which its two sides meet at least as often as they really do.",
            ),
            Step(
                "Many tries",
                "Try enough pairs, and one passes by luck. The *correction* multiplies p by the number of "
                "pairs that could have been found. A rule is *real* if it still passes.",
            ),
            Step(
                "The interval",
                "A lift from a few baskets is a rough guess. Its *interval* says how rough. Real rules are "
                "ranked by its *lower bound*, which is high only for a strong rule on many baskets.",
            ),
            Step(
                "Unseen baskets",
                "The last check is on baskets that played no part in the search. "
                "A real rule *holds again* there, and a lucky one does not.",
            ),
            Step(
                "Big baskets",
                "A rule can pass the test and be *no cause*. Big baskets hold more of everything, so any two "
                "items meet in them. Compare baskets of *like size*, and see what is left.",
                examples.BIG_BASKETS,
            ),
        ),
        "Expected count = baskets with the left × with the right ÷ all baskets. Lift = count ÷ expected count. "
        "n items make n × (n − 1) ÷ 2 pairs. Corrected p = p × pairs. A rule is real if that is 0.05 or less.",
    ),
    Lesson(
        10,
        "learn_10_weights",
        "From confidence to weights",
        examples.SEQUELS,
        (
            Step(
                "Add confidences",
                "Several of your likes may lead to one item, so why not *add* their confidences? "
                "Because films with the same fans say the same thing: *one taste* is counted three times.",
            ),
            Step(
                "Learn weights",
                "*Weights* are learned together, so that their sum predicts who likes an item. "
                "Rules that say the same must *share the credit*. Take a sequel out, and the others grow.",
            ),
            Step(
                "Ask the neighbors",
                "The weights are everyone’s, but your neighbors decide which rules *fire*. "
                "A rule needs two *witnesses*: neighbors who like both of its sides.",
            ),
        ),
        "Confidence = people with both sides ÷ people with the left side. A witness is a neighbor who likes "
        "both sides. A rule fires with 2 witnesses or more. Score = Σ weights of the rules that fire.",
    ),
)
LESSONS = {lesson.number: lesson for lesson in _LESSONS}

# The lessons of each topic, in the order to take them. Their numbers are in links, so those never change.
TOPICS = {
    "Finding rules": (1, 2, 3, 4, 8),
    "Recommending": (5, 6, 10),
    "Judging the results": (7, 9),
}
