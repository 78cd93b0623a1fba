import pickle
from threading import Event, Thread

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import rulerec as rr
from rulerec.core.memo import Memo


def kilobytes(n):
    return lambda: np.zeros(n << 10, np.uint8)


@pytest.mark.parametrize("result", [7, None, 0, []])
def test_a_result_is_computed_once(result):
    memo, calls = Memo(1), []

    def compute():
        calls.append(1)
        return result

    assert [memo.get("key", compute), memo.get("key", compute)] == [result, result]
    assert len(calls) == 1


def test_the_least_recently_used_result_makes_room():
    memo = Memo(1)
    for key in "abac":
        memo.get(key, kilobytes(400))
    assert [key in memo for key in "abc"] == [True, False, True]


def test_a_result_larger_than_the_cache_is_returned_and_displaces_nothing():
    memo = Memo(1)
    memo.get("small", kilobytes(1))
    assert memo.get("large", kilobytes(2000)).nbytes == 2000 << 10
    assert ["small" in memo, "large" in memo] == [True, False]


def test_a_failure_is_not_kept():
    memo = Memo(1)
    with pytest.raises(ZeroDivisionError):
        memo.get("key", lambda: 1 / 0)
    assert memo.get("key", lambda: 1) == 1


def test_a_slow_result_holds_up_no_other():
    memo, started, other_done = Memo(1), Event(), Event()

    def slow():
        started.set()
        return other_done.wait(30)

    thread = Thread(target=memo.get, args=("slow", slow))
    thread.start()
    started.wait(30)
    memo.get("quick", other_done.set)
    thread.join()
    assert memo.get("slow", lambda: False)


def test_a_pickled_copy_is_empty_and_has_the_same_bound():
    memo = Memo(1)
    memo.get("key", kilobytes(1))
    copy = pickle.loads(pickle.dumps(memo))
    copy.get("large", kilobytes(2000))
    assert ["key" in copy, "large" in copy] == [False, False]


@pytest.mark.parametrize(
    "build",
    [
        lambda: {"svg": "x" * 1_500_000},
        lambda: [(np.zeros(100_000), np.ones(100_000))],
        lambda: pd.DataFrame({"title": [f"{n:100}" for n in range(15_000)]}),
        lambda: sparse.eye_array(100_000, format="csr"),
        lambda: nx.path_graph(5000),
    ],
)
def test_whatever_a_result_holds_counts_toward_the_bound(build):
    small, large = Memo(1), Memo(8)
    for memo in small, large:
        memo.get("key", build)
    assert ["key" in small, "key" in large] == [False, True]


def test_the_data_that_a_result_refers_to_is_not_charged_to_it():
    movies, memo = rr.load_sample("movies"), Memo(1)
    memo.get("about", lambda: {"data": movies})
    memo.get("itself", lambda: movies)
    assert ["about" in memo, "itself" in memo] == [True, False]
