"""The pictures that are HTML say in text what they draw."""

import re
from html import unescape

import pandas as pd

import rulerec as rr
from rulerec.viz import evaluation, rules

BASKETS = [["<tea>", "milk"], ["<tea>", "milk"], ["<tea>", "jam"], ["<tea>"], ["milk", "jam"]]


def cells(row):
    return [unescape(text) for text in re.findall(r"<t[dh][^>]*>([^<]*)</t[dh]>", row)]


def worded_rules():
    rows = [(user, item) for user, basket in enumerate(BASKETS) for item in basket]
    ratings = rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id"]))
    return rules.worded(rr.mine(ratings, rr.Apriori(0.2)).rules(), ratings)


def test_the_matrix_has_each_confidence_in_its_cell():
    (_, *rights), *rows = map(cells, rules.matrix(worded_rules(), "confidence").split("<tr>")[1:])
    assert len(rows) == len(rights) == 3
    for left, *figures in rows:
        holders = [basket for basket in BASKETS if left in basket]
        shares = [sum(right in basket for basket in holders) / len(holders) for right in rights]
        assert figures == [
            "" if right == left else f"{s:.0%}" for right, s in zip(rights, shares, strict=True)
        ]


def test_a_rule_whose_left_side_nobody_else_likes_has_no_second_mark():
    drawn = rules.here_and_there(
        worded_rules().head(2).assign(other_confidence=[0.25, None]), "here", "there"
    )
    assert re.findall(r"against (\w+)", drawn) == ["25", "none"]
    assert drawn.count("<b ") == 1


def test_evaluation_bars_come_best_first_and_survive_one_fold():
    results = pd.DataFrame({"model": ["a", "a", "b"], "fold": [0, 1, 0], "ndcg": [0.1, 0.2, 0.4]})
    drawn = evaluation.bars(rr.summarize(results), "ndcg", dict.fromkeys("ab", "#000000"))
    assert re.findall(r"</span>(0\.\d+)</span>", drawn) == ["0.400", "0.150"]
    assert drawn.count("95% interval") == 1
