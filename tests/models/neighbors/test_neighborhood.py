import pytest

import rulerec as rr
from rulerec.models.neighbors.neighborhood import Neighborhood


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


@pytest.mark.parametrize("model", [rr.NRR(), rr.UserKNN(), rr.WeightedNRR(penalty=80)], ids=repr)
def test_neighbors_add_up_to_their_part_of_the_scores(model, shop):
    listed = model.fit(shop, chosen={"mix": {}}).recommend(7).set_index("item_id")["score"]
    rows = [row for item in listed.index for row in model.explain(7, item).rows]
    theirs = sum(row.contribution for row in rows if row.scope == "neighbor" or row.kind == "weighted")
    neighborhood = Neighborhood(rr.offer(model, 7))
    table = neighborhood.table
    assert theirs > 0
    assert table["share"].sum() == pytest.approx(theirs / listed.sum())

    first = table.iloc[neighborhood.leading(1)[0]]
    added = neighborhood.shares(first["user_id"])
    assert sum(share * listed[item_id] for item_id, share in added.items()) == pytest.approx(
        table["contribution"].max()
    )


def test_the_two_neighborhoods_are_told_apart(shop):
    table = Neighborhood(rr.offer(rr.NRR(n_learn=20, n_predict=5).fit(shop), 7)).table
    assert (len(table), table["learns"].sum(), table["predicts"].sum()) == (20, 20, 5)
    assert (table.loc[~table["predicts"], "contribution"] == 0).all()


@pytest.mark.parametrize("similarity", ["shared", "cosine", "pearson"])
def test_in_common_is_what_both_rated_and_the_shared_taste_what_both_like(similarity):
    movies = rr.load_sample("movies")
    rows = movies.to_frame()
    neighborhood = Neighborhood(rr.offer(rr.UserKNN(similarity=similarity).fit(movies), 352))
    for user_id, overlap in neighborhood.table[["user_id", "overlap"]].head(5).itertuples(index=False):
        both = rows[rows["user_id"] == "352"].merge(rows[rows["user_id"] == user_id], on="item_id")
        liked = both.loc[both["liked_x"] & both["liked_y"], "item_id"]
        shared = neighborhood.shared_taste(user_id)
        assert (overlap, shared.n_likes) == (len(both), len(liked))
        assert set(shared.favorites) <= set(map(movies.label, liked))
