"""The pictures that are HTML say in text what they draw."""

import re

import pandas as pd

import rulerec as rr
from rulerec.viz import evaluation


def test_evaluation_bars_come_best_first_and_survive_one_fold():
    results = pd.DataFrame({"model": ["a", "a", "b"], "fold": [0, 1, 0], "ndcg": [0.1, 0.2, 0.4]})
    drawn = evaluation.bars(rr.summarize(results), "ndcg", dict.fromkeys("ab", "#000000"))
    assert re.findall(r"</span>(0\.\d+)</span>", drawn) == ["0.400", "0.150"]
    assert drawn.count("95% interval") == 1
