import pytest

import rulerec as rr
from rulerec.explain import wording
from rulerec.explain.evidence import Row

TOY = rr.load_sample("toy")


def rule(kind, contribution, base, left, counts, **more):
    names = "count", "antecedent_count", "consequent_count", "people"
    return Row(
        kind, contribution, base, antecedents=frozenset(left), **dict(zip(names, counts, strict=True)), **more
    )


POPULAR = rule("popular", 0.5, 0.5, [], (15, 30, 15, 30), scope="own")
CASES = {
    "Popular with people like you: liked by 15 of the 30 people most like you.": [POPULAR],
    "Popular with people like you: liked by 15 of the 30 people around one of your neighbors.": [
        POPULAR._replace(scope="neighbor")
    ],
    "Liked by the one person most like you.": [rule("popular", 1, 1, [], (1, 1, 1, 1), scope="own")],
    "Liked by 2 of the 600 people in the data.": [rule("popular", 2, 2, [], (2, 600, 2, 600))],
    "Because you liked Item1 and Item3: 9 of 10 similar people who did so also like this, "
    "against 9 of 30 in their group.": [
        rule("rule", 0.9, 0.3, ["Item1", "Item3"], (9, 10, 9, 30), scope="own")
    ],
    "Because you liked Item1: the one person who did so also likes this, against 1 of 6 overall.": [
        rule("rule", 1, 1 / 6, ["Item1"], (1, 1, 1, 6))
    ],
    "Because you liked Item1: 2 of 10 people who did so also like this, "
    "which is no more than usual (15 of 30 overall).": [rule("rule", 0.2, 0.5, ["Item1"], (2, 10, 15, 30))],
    "Because you rated Item2: 8 of 10 people who did so also like this, against 9 of 30 overall. "
    "That you liked Item1 counts against it.": [
        rule("weighted", 0.4, 0, ["Item2"], (8, 10, 9, 30), relation="rated"),
        rule("weighted", -0.1, 0, ["Item1"], (1, 10, 9, 30)),
    ],
    "On balance your ratings count against it, most of all that you liked Item1.": [
        POPULAR,
        rule("weighted", -0.6, 0, ["Item1"], (1, 10, 9, 30)),
    ],
    "Rated by 1 of the 5 people most like you, and liked by none.": [rule("vote", -0.1, 0, [], (0, 1, 0, 5))],
    "Kept off the list by the business rule “No”.": [POPULAR, Row("business", -0.5, name="No")],
    "Put forward by the business rule “Ours”, not by what people like.": [Row("business", 1, name="Ours")],
    "Popular with people like you: liked by 15 of the 30 people most like you. "
    "It is raised by the business rule “Up” and lowered by the business rule “Down”.": [
        POPULAR,
        Row("business", 0.2, name="Up"),
        Row("business", -0.1, name="Down"),
    ],
    "Nothing in the data speaks for it.": [],
}


@pytest.mark.parametrize("sentence", CASES)
def test_sentences(sentence):
    assert wording.reason(TOY.profile("User1"), TOY.item_index("Item6"), CASES[sentence]) == sentence


def test_a_rating_taken_back_is_not_called_a_rating():
    model = rr.NRR().fit(TOY)
    assert "You took back" in model.explain(TOY.profile("User1").without("Item1"), "Item1").reason
    assert "You already like it" in model.explain("User1", "Item1").reason


def test_votes_for_and_against_are_separate_rules():
    by_rule = rr.UserKNN().fit(TOY).explain("User1", "Item5").by_rule()
    assert by_rule["rule"].tolist() == ["Neighbors who like it", "Neighbors who do not like it"]
