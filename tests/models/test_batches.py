import pandas as pd
import pytest

import rulerec as rr
from rulerec.models.batches import UnservedWarning, UsersWarning


@pytest.fixture
def with_wholesalers():
    """Ten wholesalers with over 50 items each, among 120 customers with three."""
    rows = [(f"c{user}", 100 + (user + step) % 20) for user in range(120) for step in range(3)]
    rows += [(f"w{user}", item) for user in range(10) for item in range(60) if item % 11 != user]
    return rr.Ratings.from_frame(pd.DataFrame(rows, columns=["user_id", "item_id"]))


class Choking(rr.Popular):
    """Gives up as the search for rules does, but at once."""

    most_likes = 10

    def _scores(self, profile):
        if len(profile.liked) > self.most_likes:
            raise rr.BudgetError("Lower max_length.")
        return super()._scores(profile)


def test_outsized_users_are_named_and_the_others_served(with_wholesalers):
    with pytest.warns(UnservedWarning, match="10 users .* w0, w1, .* and w9. Lower max_length") as caught:
        lists = Choking().fit(with_wholesalers).recommend_all()
    assert caught[0].message.user_ids == [f"w{user}" for user in range(10)]
    assert set(lists["user_id"]) == {f"c{user}" for user in range(120)}


def test_settings_that_fail_ordinary_users_are_refused_at_once(with_wholesalers, monkeypatch):
    monkeypatch.setattr(Choking, "most_likes", 2)
    with pytest.raises(rr.BudgetError, match=r"User c0 cannot be served\. Lower max_length"):
        Choking().fit(with_wholesalers).recommend_all()


@pytest.mark.parametrize(
    ("users", "ids"), [([2, 99, "1"], [2, 99, 1]), ([2, "007"], ["2", "007"]), (["new", 2], ["new", "2"])]
)
def test_unknown_users_get_the_fallback_and_a_warning(users, ids):
    lines = pd.DataFrame({"user_id": [1, 1, 2, 3], "item_id": ["a", "b", "a", "c"]})
    model = rr.UserKNN().fit(rr.Ratings.from_frame(lines))
    unknown = [user for user in users if not model.ratings.has_user(user)]
    with pytest.raises(rr.UnknownUserError):
        model.recommend_all(1, users=users)
    with pytest.warns(UsersWarning, match=str(unknown[0])) as caught:
        lists = model.with_fallback().recommend_all(1, users=users)
    assert caught[0].message.user_ids == unknown
    assert lists["user_id"].tolist() == ids
    assert lists.loc[users.index(unknown[0]), ["item_id", "source"]].tolist() == ["a", "popular"]
    assert lists.loc[users.index(2), ["item_id", "source"]].tolist() == ["b", "personal"]
