"""A model that is written and registered as docs/architecture.md says is on every page and in the command."""

import sys
from dataclasses import dataclass, replace

import pytest
from app_text import page_text

import rulerec as rr
from rulerec.cli import main
from rulerec.explain import counts
from rulerec.models import registry
from rulerec.ui.app.navigation import PAGES

TITLE = "Rarest first"


@dataclass(eq=False)
class Rarest(rr.Recommender):
    smoothing: int = 1

    def _scores(self, profile):
        return 1 / (self.ratings.like_counts + self.smoothing)

    def _rows(self, profile, item):
        score = float(self._scores(profile)[item])
        return [replace(counts.overall(self.ratings, item), contribution=score, base=score)]


@pytest.fixture(autouse=True)
def registered():
    registry.register(registry.Method("rarest", TITLE, "What the fewest people like.", "#336699", Rarest))
    yield
    del registry.METHODS["rarest"]


def rarest(sample, user):
    return Rarest().fit(rr.load_sample(sample)).recommend(user)["title"].tolist()


def offers(app):
    choosers = [*app.selectbox, *app.multiselect, *app.radio, *app.get("button_group")]
    return any(TITLE in str(option) for chooser in choosers for option in chooser.options)


@pytest.mark.parametrize("page", [*PAGES[""], *PAGES["Lab"]])
def test_every_page_runs_under_it_and_offers_it(open_app, page):
    app = open_app(page, data="toy", user="User1", method="rarest")
    assert offers(app) == (page != "items")  # which uses no method
    if page in ("recommendations", "why", "compare"):
        assert rarest("toy", "User1")[0] in page_text(app)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("recommend --sample toy --user User1 --method rarest", "Item5"),
        ("explain --sample toy --user User1 --item Item5 --method rarest", "1 of the 6 users"),
        ("evaluate --sample toy --method rarest --folds 2", "rarest"),
    ],
)
def test_the_command_runs_it(line, expected, capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["rulerec", *line.split()])
    with pytest.raises(SystemExit) as end:
        main()
    assert not end.value.code
    assert expected.lower() in capsys.readouterr().out.lower()
