import pandas as pd
import pytest

import rulerec as rr
from rulerec.export.mailing import mailing_lists
from rulerec.models import batches


@pytest.fixture
def model():
    bought = {"ann": [1, 2, 3], "bob": [1, 2], "eve": [1], "zoe": [1, 2, 3, 4]}
    lines = pd.DataFrame({"user_id": list(bought), "item_id": list(bought.values())}).explode("item_id")
    items = pd.DataFrame(
        {
            "item_id": [1, 2, 3, 4],
            "title": ["GREEN TEA", "PLUM JAM", "TALL MUG", "IRON POT"],
            "stock": [5, 6, 7, 8],
        }
    )
    return rr.Popular().fit(rr.Ratings.from_frame(lines.astype({"item_id": int}), items))


def test_the_reason_for_the_customer_is_short_and_titles_stay_as_in_the_file(model):
    lists = pd.concat(mailing_lists(model, 2))
    assert lists["customer_reason"].str.len().between(1, 89).all()
    assert not lists["customer_reason"].str.contains(r"\d").any()
    assert lists["title"].str.isupper().all()


def test_the_wide_form_has_a_row_for_each_customer_with_the_items_columns(model, monkeypatch, tmp_path):
    monkeypatch.setattr(batches, "_USERS_PER_JOB", 1)  # Parquet needs the same types in every chunk
    rr.write_table(mailing_lists(model, 2, wide=True), path := tmp_path / "wide.parquet")
    wide = pd.read_parquet(path).set_index("user_id")
    assert list(wide.index) == ["ann", "bob", "eve"]  # zoe has everything
    assert list(wide.columns[:4]) == ["new_1_item_id", "new_1_title", "new_1_customer_reason", "new_1_stock"]
    assert wide["new_1_title"].tolist() == ["IRON POT", "TALL MUG", "PLUM JAM"]
    assert wide["new_2_stock"].fillna(0).tolist() == [0, 8, 7]


def test_with_repeats_both_shelves_are_mailed(model):
    wide = next(mailing_lists(model, 2, users=["bob"], wide=True, repeats=True)).filter(like="item_id")
    places = {"again_1_item_id": 1, "again_2_item_id": 2, "new_1_item_id": 3, "new_2_item_id": 4}
    assert wide.iloc[0].to_dict() == places
