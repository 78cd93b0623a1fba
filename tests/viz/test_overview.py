"""The opening picture and the flow, read back from their markup."""

import json
import re
from collections import Counter
from html import unescape

import pytest

import rulerec as rr
from rulerec.viz import parts
from rulerec.viz.recommendations import overview
from rulerec.viz.why import Crowd, crowds, flow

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
    model = rr.WeightedNRR(penalty=80).fit(shop)
    explained = {str(item): model.explain(user, item) for item in model.recommend(user)["item_id"]}
    drawn = list(ribbons(overview.overview([overview.Entry(why, "") for why in explained.values()], "you")))
    share = {
        (item, str(source.item_id)): source.contribution / why.score
        for item, why in explained.items()
        for source in why.sources()
    }
    joined = {(click["item"], click["part"]): thickness for thickness, _, _, click in drawn}
    assert all(
        (item, str(like)) in joined for item, why in explained.items() for like in why.quote.antecedents
    )
    assert {item for item, _ in joined} == set(explained)
    thickest = max(joined, key=joined.get)
    for pair, thickness in joined.items():
        assert thickness == pytest.approx(max(share[pair] * joined[thickest] / share[thickest], 1), abs=0.25)


def test_a_dislike_is_never_drawn_as_a_like():
    model = rr.WeightedNRR(penalty=320).fit(rr.load_sample("movies"))
    entries = [overview.Entry(model.explain(15, item), "") for item in model.recommend(15)["item_id"]]
    starts = {click["part"] for *_, click in ribbons(overview.overview(entries, "you"))}
    assert starts
    assert starts <= set(map(str, model.profile(15).likes))


def test_what_flows_into_a_rule_flows_out_of_it():
    model = rr.NRR().fit(rr.load_sample("movies"))
    arriving, leaving = Counter(), Counter()
    for thickness, start, end, _ in ribbons(flow(model.explain(42, model.recommend(42)["item_id"][0]))):
        leaving[start] += thickness
        arriving[end] += thickness
    assert leaving["r1"] > 5
    assert arriving["r1"] == pytest.approx(leaving["r1"], abs=1)


def test_crowds_are_drawn_to_one_size():
    first, second = crowds([Crowd("", 12, 27), Crowd("", 96, 671)], is_baskets=False).split("rr-crowd")[1:]
    assert (first.count("rr-figure"), first.count("rr-figure on")) == (27, 12)
    assert (second.count("rr-figure"), second.count("rr-figure on")) == (27, 4)


def test_the_largest_parts_count_for_or_against_and_include_the_chosen_one():
    split = [
        parts.Part(key, key, key, "item", share, None)
        for key, share in zip("abcde", [5, 2, 1, 0.5, -4], strict=True)
    ]

    def keys(*arguments):
        return ["".join(part.key for part in group) for group in parts.largest(split, *arguments)]

    assert keys(2) == ["ae", "bcd"]
    assert keys(2, "d") == ["ad", "ebc"]
    assert keys(4) == ["abcde", ""]
