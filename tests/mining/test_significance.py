"""The statistics and the table of measures, against SciPy and mlxtend."""

import numpy as np
import oracle
import pandas as pd
import pytest
from mlxtend.frequent_patterns import apriori, association_rules
from scipy import stats

from rulerec.mining.measures import MEASURES, measures
from rulerec.mining.significance import count_bounds, p_values


def random_counts(size, n=150):
    """(both, left, right) from the least overlap possible to the most, and near what chance gives."""
    rng = np.random.default_rng(size)
    left, right = np.exp(rng.uniform(0, np.log(size + 1), (2, n))).astype(int)
    anywhere = rng.integers(np.maximum(left + right - size, 0), np.minimum(left, right) + 1)
    likely = rng.hypergeometric(right, size - right, left)
    return np.where(np.arange(n) % 2, anywhere, likely), left, right


@pytest.mark.parametrize("size", [1, 2, 7, 60, 3000, 1_000_000])
def test_p_values_are_scipys(size):
    both, left, right = random_counts(size)
    expected = [
        stats.fisher_exact([[b, x - b], [y - b, size - x - y + b]], alternative="greater").pvalue
        for b, x, y in zip(both, left, right, strict=True)
    ]
    np.testing.assert_allclose(p_values(both, left, right, size), expected, rtol=1e-7, atol=1e-290)


def test_the_interval_is_wilsons_on_the_rarer_side():
    both, left, right = random_counts(500, 40)
    rarer = np.minimum(left, right)
    expected = [
        stats.binomtest(b, n).proportion_ci(method="wilson") for b, n in zip(both, rarer, strict=True)
    ]
    np.testing.assert_allclose(np.transpose(count_bounds(both, left, right) / rarer), expected, atol=1e-6)


def test_the_true_lift_is_above_its_low_end_39_times_in_40():
    rng = np.random.default_rng(0)
    # Shares of both, left alone, right alone and neither, with a lift of 0.02 / (0.05 × 0.2) = 2.
    both, left_alone, right_alone, _ = rng.multinomial(2000, [0.02, 0.03, 0.18, 0.77], 3000).T
    low = measures(both, both + left_alone, both + right_alone, 2000, "lift_low")["lift_low"]
    assert 0.96 < np.mean(low <= 2) < 0.995


@pytest.mark.filterwarnings("ignore:invalid value:RuntimeWarning:mlxtend")
def test_the_measures_are_mlxtends():
    baskets = [basket | {99} for basket in oracle.random_baskets(3, 64)]
    table = pd.DataFrame([{str(item): item in basket for item in [*range(5, 13), 99]} for basket in baskets])
    theirs = association_rules(apriori(table, 0.1, use_colnames=True, max_len=3), 64, min_threshold=0)
    counts = [theirs[name] * 64 for name in ("support", "antecedent support", "consequent support")]
    shared = [name for name in MEASURES if name in theirs]
    assert len(shared) == 11
    for name, values in measures(*counts, 64, *shared).items():
        np.testing.assert_allclose(values, theirs[name], atol=1e-12, err_msg=name)


def test_phi_is_the_correlation():
    left, right = np.random.default_rng(0).random((2, 50)) < 0.4
    phi = measures((left & right).sum(), left.sum(), right.sum(), 50, "phi")["phi"]
    assert phi == pytest.approx(np.corrcoef(left, right)[0, 1])
