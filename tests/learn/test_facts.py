"""What the examples are built to show, worked by hand."""

import re

import numpy as np
import pytest
from learn import examples

import rulerec as rr
from rulerec.learn import trust
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import decimal
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.apriori.facts import AprioriRun
from rulerec.learn.lessons.baskets import facts as baskets
from rulerec.learn.lessons.efig.facts import Graphs
from rulerec.learn.lessons.measures.facts import describe_lift, is_trap, judge_pick, most_confident
from rulerec.learn.lessons.neighborhoods.facts import Scoring
from rulerec.learn.lessons.rare_items.facts import Thresholds
from rulerec.learn.lessons.trust.facts import f1_by_protocol
from rulerec.learn.lessons.weights.facts import Weighing, likes_of
from rulerec.learn.lessons.weights.pictures import sums


def test_numbers_round_as_in_school():
    assert [decimal(x) for x in (0.125, 0.625, 2 / 3, 1.0, -0.001, -0.5)] == [
        "0.13",
        "0.63",
        "0.67",
        "1",
        "0",
        "−0.5",
    ]


def test_a_rating_at_the_mean_is_a_like():
    assert baskets.describe_likes(examples.STARS, "User2") == (
        "User2’s mean is 2. User2 likes Alien, Coco and Elf, and dislikes Brave."
    )
    assert "likes Alien, and dislikes Brave, Coco and Elf" in baskets.describe_likes(
        examples.STARS.rate("User2", "Alien", 5), "User2"
    )


def test_the_measures_of_a_rule():
    rule = examples.GROCERIES.rule(["Cheese"], "Wine")
    assert [f.value for f in (rule.support, rule.confidence, rule.base_rate, rule.lift)] == [
        0.3,
        0.75,
        0.5,
        1.5,
    ]
    never = examples.GROCERIES.rule(["Cheese", "Jam"], "Wine")
    assert "No basket holds Cheese + Jam" in describe_lift(never)


def test_the_trap_is_offered_only_where_there_is_one():
    rules = most_confident(examples.GROCERIES)
    assert {str(rule) for rule in rules if is_trap(rule)} == {"Tea ⇒ Bread", "Jam ⇒ Bread"}
    assert judge_pick(most_confident(Grid.from_baskets("a,b\na,b\nc")), None).startswith("None of the rules")


def test_apriori_joins_then_prunes_then_counts():
    run = AprioriRun(examples.BREAKFASTS, 0.3)
    assert (len(run.found()), len(run.counted), len(run.candidates)) == (9, 9 + 3, 9 + 3 + 2)
    triples = [move for move in run.moves if move.current and len(move.current) == 3]
    assert [BY_NAME["apriori"].steps[1].code[move.line].split()[0] for move in triples] == ["join"] * 3 + [
        "prune"
    ] * 2 + ["count"]
    assert triples[3].causes == ({"Cheese", "Milk"},)
    assert "open" not in run.moves[-1].states.values()


def test_only_imsapriori_keeps_the_rare_pair_without_the_flood():
    def kept(policy):
        return Thresholds(examples.RARE_PAIR, policy).kept

    rare = {"Nori", "Wasabi"}
    assert rare not in kept(rr.Apriori(0.25)) + kept(rr.MSApriori(0.15, 0.7))
    assert rare in kept(rr.Apriori(0.15)) and len(kept(rr.Apriori(0.15))) == 11
    assert kept(rr.IMSApriori(0.15, 0.7)) == [rare]


def test_the_fig_loses_an_item_and_a_rule():
    picked = BY_NAME["efig"].picked
    minimums = {item: picked[f"min_{item}"] for item in examples.GAP.items}
    graphs = Graphs(examples.GAP, minimums, picked["likes"])
    assert graphs.added == [{"Milk"}, {"Bread", "Milk"}]
    for extended, expected in ((False, {"Jam": 3 / 7}), (True, {"Jam": 1, "Cocoa": 3 / 5})):
        *_, last_move, ending = graphs.moves(extended=extended)
        assert {rule.right: rule.counts.confidence for rule in ending.found} == expected
        assert last_move.found == list(graphs.found(graphs.efig if extended else graphs.fig).values())
    assert "misses Cocoa" in graphs.describe_loss()
    assert "loses nothing" in Graphs(examples.GAP, minimums, ["Bread"]).describe_loss()


def test_the_neighborhood_turns_the_toy_round():
    toy = Scoring(examples.TOY, "User1", 3, 3)
    assert [toy.score(item).value for item in ("Fargo", "Jaws")] == pytest.approx([2 / 3, 2 / 3 / 3**0.5])
    assert toy.describe_result() == "NRR puts Fargo first, with 0.67. Global rules put Jaws first."
    assert "Jaws first" in Scoring(examples.TOY, "User1", 5, 5).describe_result().split(".")[0]


def test_a_tie_is_worded_as_a_tie():
    tied = Scoring(Grid.from_baskets("A\nA,B\nA,B\nA,C\nA,C\nD,E,F"), "User1", 2, 0)
    assert "put B and C level in first place" in tied.describe_global()
    assert (
        tied.describe_result() == "NRR puts B first, with 1. Global rules put B and C level in first place."
    )
    assert tied.members("User1") == ["User2", "User3"]
    assert Scoring(tied.grid, "User1", 4, 0).describe_result().endswith("global rules agree.")


def test_global_rules_name_what_fires():
    assert "No rule for Jaws beats its base rate" in Scoring(examples.TOY, "User1").describe_global()
    with_a_rule = Scoring(Grid.from_baskets("A\nA,B\nA,B\nC\nC"), "User1")
    assert with_a_rule.describe_global().endswith("The best rule is A ⇒ B, true for 2 of 3.")


@pytest.mark.parametrize("grid", [examples.TOY, examples.STARS])
def test_similarity_is_the_correlation_of_the_rows(grid):
    expected = np.corrcoef([[value or 0 for value in row] for row in grid.rows])[0, 1:]
    assert [Scoring(grid, "User1").pearson(other).value for other in grid.users[1:]] == pytest.approx(
        expected
    )


def test_the_sequel_beats_its_base_rate():
    sequel = Scoring(examples.SEQUEL, "User1", 8, 0)
    assert sequel.candidates == ["Dune 2", "Elf"]
    assert [sequel.votes(item)[0].rule.uplift.value for item in sequel.candidates] == [1 - 3 / 8, 0]


def test_the_protocols_are_those_of_evaluate():
    ratings = examples.TWO_TASTES.ratings
    f1_by_protocol(ratings, 2, 4, rr.Popular())  # another shuffle's figures must not be reused
    ours = {name: f1_by_protocol(ratings, 2, 3, model) for name, model in trust.methods(small=True).items()}
    for protocol in ("paper", "ranking"):
        theirs = rr.evaluate(trust.methods(small=True), ratings, protocol=protocol, n=2, rng=3).query(
            "fold == 0"
        )
        f1 = 2 * theirs["precision"] * theirs["recall"] / (theirs["precision"] + theirs["recall"])
        assert [ours[name][protocol] for name in theirs["model"]] == pytest.approx(f1.tolist())
    assert ours["Most popular"]["paper"] > ours["NRR"]["paper"]
    assert ours["Most popular"]["ranking"] < ours["NRR"]["ranking"]


def test_confidences_count_a_sequel_again_and_weights_share_the_credit():
    three = Weighing(examples.SEQUELS, "User1", examples.SEQUELS.baskets["User1"])
    one = Weighing(examples.SEQUELS, "User1", ["Amelie", "Rocky"])
    assert three.scores("confidence") == pytest.approx({"Creed": 3 * 3 / 6, "Chocolat": 4 / 5})
    assert one.scores("confidence") == pytest.approx({"Chocolat": 4 / 5, "Creed": 3 / 6})
    assert list(three.scores("weight")) == list(one.scores("weight")) == ["Chocolat", "Creed"]
    assert three.scores("weight")["Creed"] == pytest.approx(one.scores("weight")["Creed"], rel=0.25)


@pytest.mark.parametrize("grid", [examples.SEQUELS, examples.STARS, examples.TOY, examples.SEQUEL])
@pytest.mark.parametrize("n_neighbors", [1, 4, 8])
def test_the_rules_with_two_witnesses_add_up_to_the_models_scores(grid, n_neighbors):
    weighing = Weighing(grid, "User1", grid.baskets["User1"], n_neighbors)
    for item, score in weighing.scores("score").items():
        why = weighing.model.explain("User1", item)
        firing = {left for rule in weighing.towards(item) if rule.fires for left in rule.left}
        assert firing == {left for term in why.rows for left in term.antecedents}
        assert score == pytest.approx(why.score, abs=0.01 * len(firing))


def test_weights_on_stars_are_those_of_the_likes_on_show():
    # Without the column of A, which U1 dislikes, the mean of U2 would rise above their rating of B.
    stars = Grid.from_text("user,A,B,C,D\nU1,1,5,5,\nU2,1,4,,5\nU3,1,4,1,5\nU4,1,,5,5\nU5,1,5,,1")
    weighing = Weighing(stars, "U1", ["B", "C"])
    assert [(str(rule), rule.counts.both, rule.counts.left) for rule in weighing.rules] == [
        ("B ⇒ D", 2, 4),
        ("C ⇒ D", 1, 2),
    ]
    likes = Grid.from_text("user,B,C,D\nU1,1,1,\nU2,1,,1\nU3,1,,1\nU4,,1,1\nU5,1,,")
    assert weighing.rules == Weighing(likes, "U1", ["B", "C"]).rules


def test_a_negative_weight_is_drawn_back_from_the_sum_so_far():
    # Among the fans of A, those who also like B mostly do without C.
    grid = Grid.from_baskets("A,B\n" * 4 + "A,C\n" * 5 + "A,B,C\n" * 2 + "B\n" * 3)
    weighing = Weighing(grid, "User1", ["A", "B"])
    assert [rule.weight < 0 for rule in weighing.rules] == [False, True]
    spans = re.findall(r"left:([\d.]+)%;right:([\d.]+)%", sums(weighing, "weight"))
    (_, total_ends), (_, first_ends), second = spans
    assert (
        float(second[0]) + float(total_ends) == pytest.approx(100) and second[1] == first_ends != total_ends
    )


def test_a_rule_of_one_person_is_shown_and_said_to_have_no_weight():
    weighing = Weighing(Grid.from_baskets("A\nA,B\nC"), "User1", ["A"])
    assert weighing.describe("confidence") == "B scores 0.5 from 1 rule."
    assert weighing.scores("weight") == {"B": 0} and "gets no weight" in sums(weighing, "weight")


def test_the_weights_lesson_says_what_it_cannot_show():
    with pytest.raises(rr.DataError, match="U1 likes nothing"):
        likes_of(Grid.from_text("user,A,B\nU1,,\nU2,1,1"), "U1")
    weighing = Weighing(Grid.from_baskets("A\nA,B,C,D,E"), "User1", ["A"])
    assert "best 3 of 4 items" in sums(weighing, "confidence")
