"""The opening picture, read back from its markup."""

import json
import re
from html import unescape

import pytest

import rulerec as rr
from rulerec.models.registry import METHODS
from rulerec.viz.recommendations import overview

RIBBON = re.compile(r'<path d="M0 (\S+)C[^"]* 0 (\S+)Z"[^>]*?data-ends="(\S+) (\S+)"([^>]*)>')


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


def ribbons(markup):
    """The thickness, the two ends and the click of each ribbon."""
    for top, bottom, start, end, rest in RIBBON.findall(markup):
        click = re.search(r"data-click='([^']*)'", rest)
        yield float(bottom) - float(top), start, end, click and json.loads(unescape(click[1]))


@pytest.mark.parametrize("user", [7, 42, 300])
def test_every_item_is_joined_to_the_quoted_like_and_lines_are_as_thick_as_they_count(shop, user):
    model = rr.WeightedNRR().fit(shop, chosen=METHODS["weighted"].chosen("shop"))
    explained = {str(item): model.explain(user, item) for item in model.recommend(user)["item_id"]}
    drawn = list(ribbons(overview.overview(rr.offer(model, user), "you", {})))
    share = {
        (item, str(source.item_id)): source.contribution / why.score
        for item, why in explained.items()
        for source in why.sources()
    }
    joined = {(click["item"], click["part"]): thickness for thickness, _, _, click in drawn}
    assert all((item, str(like)) in joined for item, why in explained.items() for like in why.named_likes[:1])
    assert {item for item, _ in joined} == set(explained)
    thickest = max(joined, key=joined.get)
    for pair, thickness in joined.items():
        assert thickness == pytest.approx(max(share[pair] * joined[thickest] / share[thickest], 1), abs=0.25)


def test_a_dislike_is_never_drawn_as_a_like():
    model = rr.WeightedNRR().fit(rr.load_sample("movies"), chosen=METHODS["weighted"].chosen("movies"))
    starts = {click["part"] for *_, click in ribbons(overview.overview(rr.offer(model, 15), "you", {}))}
    assert starts
    assert starts <= set(map(str, model.profile(15).likes))
