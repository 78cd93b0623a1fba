"""The commands about items, which give what the library does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr


@pytest.fixture
def orders(run):
    """Tea comes with jam and never with coffee, and cake sells at the weekend."""
    rng = np.random.default_rng(0)
    names = np.array(["tea", "jam", "coffee", "cake", *"stuvwxyz"])
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(900) % 28, "D")
    held = rng.random((900, 12)) < 0.2
    held[:, 1] |= held[:, 0]
    held[:, 2] &= ~held[:, 0]
    held[:, 3] |= days.day_of_week >= 5
    order, item = np.nonzero(held)
    lines = {"user_id": order % 300, "order_id": order, "item_id": names[item], "timestamp": days[order]}
    pd.DataFrame(lines).assign(category=np.where(item < 4, "pantry", names[item // 4 * 4])).to_csv(
        "shop.csv", index=False
    )
    return rr.read_ratings("shop.csv").by_order()


def test_related_lists_what_is_taken_instead(run, orders):
    assert "avoid each other" in run("related shop.csv --by-order --item tea --instead").out.splitlines()[3]
    whole = run("related shop.csv --by-order --instead --format csv").frame()
    assert_frame_equal(whole, rr.related(orders, instead=True))


def test_related_obeys_business_rules_and_refuses_those_it_cannot(run, orders):
    Path("block.yaml").write_text("rules:\n- {name: Recalled, action: block, items: [jam]}\n")
    assert "jam" in run("related shop.csv --by-order --item tea").out
    assert "jam" not in run("related shop.csv --by-order --item tea --rules block.yaml").out
    assert "Item6" in run("related shop.csv --rules rules.yaml").err


def test_related_by_category(run):
    shop = rr.load_sample("shop").by_attribute("category")
    assert_frame_equal(
        run("related --sample shop --by-attribute category --format csv").frame(), rr.related(shop)
    )


def test_contrast(run, orders):
    assert run("contrast shop.csv --by-order --by weekend").out.splitlines()[3].startswith("cake")
    sides = rr.sides(orders, "date", "2024-01-15")
    found = run("contrast shop.csv --by-order --by date --value 2024-01-15 --format csv")
    assert found.frame()["count_a"].tolist() == rr.contrast(sides.a, sides.b)["count_a"].tolist()
    assert "one of: weekend, date" in run("contrast shop.csv").err
