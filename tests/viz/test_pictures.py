"""The pictures that are HTML say in text what they draw."""

import re

import rulerec as rr
from rulerec.evaluation.result import of_hidden_likes
from rulerec.viz import evaluation


def test_evaluation_bars_come_best_first_and_survive_one_fold():
    ratings = rr.load_sample("shop")
    models = {"a": rr.Popular(), "b": rr.Random()}
    results = rr.evaluate(models, ratings, folds=2)[:3].assign(ndcg=[0.1, 0.2, 0.4])
    drawn = evaluation.score_bars(of_hidden_likes(results, ratings, models, "a"))
    assert re.findall(r"</span>(0\.\d+)</span>", drawn) == ["0.400", "0.150"]
    assert drawn.count("<b ") == 1  # the line of an interval
