import pytest

import rulerec as rr
from rulerec.models.neighborhood import contributions, neighborhood


@pytest.mark.parametrize("model", [rr.NRR(), rr.UserKNN(), rr.WeightedNRR(penalty=80)], ids=repr)
def test_neighbors_add_up_to_their_part_of_the_scores(model):
    profile = model.fit(rr.load_sample("shop")).profile(7)
    rows = [row for item in model.recommend(7)["item_id"] for row in model.explain(7, item).rows]
    scope = "own" if isinstance(model, rr.WeightedNRR) else "neighbor"
    table = neighborhood(model, profile, contributions(model, profile, 10))
    assert table["contribution"].sum() == pytest.approx(sum(r.contribution for r in rows if r.scope == scope))
    assert table["contribution"].sum() > 0


def test_the_two_neighborhoods_are_told_apart():
    model = rr.NRR(n_learn=20, n_predict=5).fit(rr.load_sample("shop"))
    table = neighborhood(model, model.profile(7), contributions(model, model.profile(7), 10))
    assert (len(table), table["learns"].sum(), table["predicts"].sum()) == (20, 20, 5)
    assert (table.loc[~table["predicts"], "contribution"] == 0).all()
