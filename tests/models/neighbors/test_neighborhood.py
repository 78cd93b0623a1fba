import pytest

import rulerec as rr
from rulerec.models.neighbors.neighborhood import contributions, neighborhood


def table_of(model, user):
    profile = model.profile(user)
    return neighborhood(model, profile, contributions(model, profile, model.recommend(user)["item_id"]))


@pytest.mark.parametrize("model", [rr.NRR(), rr.UserKNN(), rr.WeightedNRR(penalty=80)], ids=repr)
def test_neighbors_add_up_to_their_part_of_the_scores(model):
    model.fit(rr.load_sample("shop"))
    rows = [row for item in model.recommend(7)["item_id"] for row in model.explain(7, item).rows]
    theirs = sum(row.contribution for row in rows if row.scope == "neighbor" or row.kind == "weighted")
    assert theirs > 0
    assert table_of(model, 7)["contribution"].sum() == pytest.approx(theirs)


def test_the_two_neighborhoods_are_told_apart():
    table = table_of(rr.NRR(n_learn=20, n_predict=5).fit(rr.load_sample("shop")), 7)
    assert (len(table), table["learns"].sum(), table["predicts"].sum()) == (20, 20, 5)
    assert (table.loc[~table["predicts"], "contribution"] == 0).all()
    assert table["anchor"].tolist()[:5] == [0, 1, 2, 3, 4]
    assert table["anchor"].max() < 5
