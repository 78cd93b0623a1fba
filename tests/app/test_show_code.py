"""The code that a view offers is run, and gives what the view shows."""

import numpy as np
import pytest
from app_text import page_text, texts_in

import rulerec as rr
from rulerec.core.wording import percent

LINKS = [
    {"user": 42},
    {"user": 7, "n_learn": 20, "policy": "MSApriori", "beta": 0.9, "edit": ["5:318", "x:1"], "n": 20},
    {"visitor": 1, "pick": [1, 260, 364, 588], "similarity": "cosine"},
    {"data": "shop", "weighted_n_neighbors": 50},
    {"data": "shop", "method": "global", "global_least_support": 0.05},
]


@pytest.fixture
def shown(open_app):
    def run(page, **link):
        app = open_app(page, state={"code_open": True, "all_neighbors": True}, **link)
        names = {}
        exec(app.code[0].value, names)
        return app, names["result"], names["ratings"]

    return run


@pytest.mark.parametrize("link", LINKS)
def test_recommendations(shown, link):
    app, result, _ = shown("recommendations", **link)
    text = page_text(app)
    assert len(result) == link.get("n", 10)
    assert all(f"{row.rank} {row.title}" in text and row.reason in text for row in result.itertuples())


@pytest.mark.parametrize("link", LINKS)
def test_why(shown, link):
    app, result, _ = shown("why", why_view="rule", **link)
    shares = [row.rpartition(" ")[2] for row in texts_in(app, "button")]
    assert shares[0] == percent(result["contribution"][0] / result["contribution"].sum())


@pytest.mark.parametrize("link", LINKS[:4])
def test_neighbors(shown, link):
    app, result, _ = shown("neighbors", **link)
    assert np.array_equal(app.dataframe[-1].value["similarity"], result["similarity"])


@pytest.mark.parametrize("link", [*LINKS[:3], LINKS[4]])
def test_efig(shown, link):
    app, result, _ = shown("efig", **link)
    assert f"of {len(result):,} itemsets" in page_text(app)


def test_why_not(shown):
    app, result, _ = shown("why", user=42, item=5000)
    assert isinstance(result, rr.WhyNot)
    assert result.reason in page_text(app)
