import os
from functools import partial

import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.core.process import run_apart


@pytest.fixture(scope="module")
def model():
    rules = [rr.BusinessRule("No milk", "block", ["P001"])]
    return rr.NRR().fit(rr.load_sample("shop")).with_rules(rules)


def test_another_process_gives_the_same_result_and_its_progress(model):
    steps = []
    result = run_apart(partial(model.recommend_all, 3), lambda *step: steps.append(step))
    assert_frame_equal(result, model.recommend_all(3))
    assert steps[-1] == (len(steps), len(steps))


def test_a_refusal_keeps_its_message(model):
    with pytest.raises(rr.RulerecError, match="n must be a whole number"):
        run_apart(partial(model.recommend_all, 0), print)


def test_raising_from_progress_cancels(model):
    with pytest.raises(ZeroDivisionError):
        run_apart(model.recommend_all, lambda done, total: 1 / 0)


class Dies:
    def __reduce__(self):
        return os._exit, (1,)


def test_a_process_that_dies_gives_a_message():
    with pytest.raises(rr.RulerecError, match="ended early"):
        run_apart(Dies(), print)
