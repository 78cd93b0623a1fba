"""Whatever the settings, every surface shows the same list, and the same figures on how good it is."""

import html
import io
import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
from app_lists import card_titles, lists_on
from app_text import button, page_text, text_of
from typer.testing import CliRunner

import rulerec as rr
from rulerec.cli.commands.shared import cli
from rulerec.evaluation.plans import usual_evaluation
from rulerec.export.mailing import mailing_lists
from rulerec.ui.app import opening
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.common import downloads
from rulerec.viz.handouts.summary_page import summary_html

USER, N = "c7", 4
COLUMNS = ["item_id", "rank", "reason"]


def order_lines():
    """120 customers who each order eight times from one of three aisles, keep buying two staples, and pay postage."""
    rng = np.random.default_rng(0)
    lines = []
    for customer in range(120):
        aisle = [f"{['tea', 'tool', 'toy'][customer % 3]} {number}" for number in range(24)]
        staples = rng.choice(aisle, 2, replace=False)
        for visit in range(8):
            day = pd.Timestamp("2024-01-01") + pd.Timedelta(days=int(25 * visit + rng.integers(25)))
            items = {rng.choice(staples), rng.choice(aisle), *(["POSTAGE"] if customer % 4 != 3 else [])}
            lines += [(f"c{customer}", f"o{customer}-{visit}", item, day, 1, 2.5) for item in sorted(items)]
    return pd.DataFrame(lines, columns=["user_id", "order_id", "item_id", "timestamp", "quantity", "price"])


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """By whether it has dates, the shop's file and its fitted model."""
    made = {}
    for has_dates in (True, False):
        path = tmp_path_factory.mktemp("shop") / "orders.csv"
        order_lines().drop(columns=[] if has_dates else "timestamp").to_csv(path, index=False)
        made[has_dates] = path, rr.WeightedNRR().fit(rr.read_ratings(path))
    return made


@dataclass
class Case:
    repeats: bool = False
    blocks: bool = False  # the first new item
    link: dict = field(default_factory=lambda: {"user": USER})
    who: object = lambda ratings: ratings.profile(USER)
    has_dates: bool = True


CASES = {
    "plain": Case(),
    "repeats": Case(repeats=True),
    "rule": Case(repeats=True, blocks=True),
    "edit": Case(
        repeats=True,
        link={"user": USER, "edit": ["1:toy 1", "1:toy 2"]},
        who=lambda ratings: ratings.profile(USER).like("toy 1", "toy 2"),
    ),
    "visitor": Case(blocks=True, link={"visitor": 1}, who=lambda ratings: ratings.profile()),
    "no dates": Case(blocks=True, has_dates=False),
}


def expected_list(model, who):
    """The shelves, put together here from the model's two rankings."""
    mixed, new = (model.recommend(who, N, reasons=True, repeats=on) for on in (None, False))
    return pd.concat([mixed[mixed["item_id"].isin(who.likes)], new], ignore_index=True)[COLUMNS]


def rows_of(frame):
    return frame[COLUMNS].to_numpy().tolist()


def listed_on(app):
    return [title for titles in lists_on(app) for title in titles]


def cards_in(report):
    return [html.unescape(title) for title in re.findall(r'class="rr-title">([^<]*)', report)]


def run(*arguments):
    result = CliRunner().invoke(cli, [str(argument) for argument in arguments])
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_surface_shows_the_same_list(case, shops, open_app, monkeypatch, tmp_path):
    path, plain = shops[case.has_dates]
    ratings, who = plain.ratings, case.who(plain.ratings)
    first_new = plain.with_fallback().recommend(who)["item_id"][0]
    rules = rr.BusinessRules([rr.BusinessRule("Recalled", "block", [first_new])] if case.blocks else [])
    model = plain.with_rules(rules).with_repeats(case.repeats).with_fallback()
    expected = expected_list(model, who)
    rows, titles = rows_of(expected), expected["item_id"].tolist()
    assert (len(titles) > N) == case.repeats
    assert "POSTAGE" not in titles
    assert (first_new in titles) != case.blocks

    def page(name, **more):
        state = {"upload": dataset, "list_downloads": True}
        return open_app(name, state, data="upload", n=N, repeats=int(case.repeats), **case.link, **more)

    # The page, and the files behind its buttons.
    files = {}
    monkeypatch.setattr(
        downloads, "buttons", lambda key, offered: files.update({key: files.get(key, {}) | offered})
    )
    dataset = Dataset("upload", "orders.csv", ratings, "", saved=plain, business_rules=rules or None)
    app = page("recommendations")
    assert card_titles(app) == titles
    assert ("Buy again" in page_text(app)) == ("New to you" in page_text(app)) == case.repeats
    assert all(reason in page_text(app) for reason in expected["reason"])
    assert rows_of(pd.read_csv(io.BytesIO(files["list"]["CSV"][1]()))) == rows
    report = files["list"]["Report (HTML)"][1]()
    assert cards_in(report) == titles
    assert all(reason in text_of(report) for reason in expected["reason"])

    # What-if, Business rules and Compare.
    if who.edited and who.user is not None:
        moves = app.dataframe[0].value
        assert moves.dropna(subset="rank_after")["title"].tolist() == titles
    steering = page("business_rules")
    assert listed_on(steering) == titles
    if case.blocks:
        effect = f"“Recalled” takes {first_new} off the list."
        assert effect in page_text(steering)
        assert effect in text_of(report)
    compared = page("compare", method="nrr", compare=["weighted", "nrr"], item=titles[-1])
    assert listed_on(compared)[: len(titles)] == titles
    assert f"Number {N} " in page_text(compared)

    # A saved model.
    rr.save(model, saved := tmp_path / "shop.rulerec")
    loaded = rr.load(saved)
    assert rows_of(rr.offer(loaded, case.who(loaded.ratings), N, reasons=True).items) == rows
    assert rows_of(expected_list(loaded, case.who(loaded.ratings))) == rows

    reopened = Dataset("upload", **opening.dataset_fields(str(saved), {}))
    assert card_titles(open_app(state={"upload": reopened}, data="upload", n=N, **case.link)) == titles

    if who.edited or who.user is None:
        return  # the other surfaces know only the people in the data

    # The mailing, from the page and from the library, long and wide.
    app.session_state["list_downloads"] = True
    button(app, "Recommend for everyone").click().run()
    mailing = app.session_state["job_all_lists"].future.result()
    assert rows_of(mailing[mailing["user_id"] == USER]) == rows
    wide = next(mailing_lists(model, N, users=[USER], wide=True))
    assert wide.filter(like="_item_id").iloc[0].dropna().tolist() == titles

    # The command, on the saved model and on the file.
    rules.save(rules_file := tmp_path / "rules.yaml")
    flags = ["--rules", rules_file, "--repeats" if case.repeats else "--no-repeats"]
    for source in [saved], [path, *flags]:
        run("recommend", *source, "-u", USER, "-n", N, "-o", listed := tmp_path / "list.csv")
        assert rows_of(pd.read_csv(listed)) == rows
    run("recommend", saved, "-u", USER, "-n", N, "--wide", "-o", listed)
    assert pd.read_csv(listed).filter(like="_item_id").iloc[0].dropna().tolist() == titles
    run("report", saved, "-u", USER, "-n", N, "-o", written := tmp_path / "report.html")
    assert cards_in(written.read_text(encoding="utf-8")) == titles
    assert f"is number {N} " in run("explain", saved, "-u", USER, "-n", N, "-i", titles[-1]).output

    # The summary's example is the head of some customer's shelves, and names nobody.
    summary = summary_html(model, usual_evaluation(model), "orders.csv")
    example = re.findall(r"<li><b>(.*?)</b>", re.search(r'class="mail".*?</article>', summary, re.S)[0])
    heads = pd.concat(mailing_lists(model)).groupby(["user_id", "new_or_again"]).head(4)
    assert example in heads.groupby("user_id")["item_id"].agg(list).tolist()


@pytest.mark.parametrize("has_dates", [True, False], ids=["a changed window", "no dates"])
def test_the_evaluation_page_the_summary_and_the_command_give_the_same_figures(
    has_dates, shops, open_app, tmp_path
):
    path, model = shops[has_dates]
    verdict = usual_evaluation(model.with_fallback(), days=14).verdict
    if has_dates:
        assert verdict != usual_evaluation(model.with_fallback()).verdict

    def finished(app):
        while app.get("progress"):
            for job in "job_backtest", "job_evaluation", "job_summary":
                if job in app.session_state:
                    app.session_state[job].future.exception()
            app.run()
        return app

    dataset = Dataset("upload", "orders.csv", model.ratings, "")
    # Without dates, the page opens on more methods than the command's summary measures.
    link = {"days": 14} if has_dates else {"methods": ["weighted", "popular", "ease"]}
    app = finished(open_app("evaluation", {"upload": dataset}, data="upload", **link))
    if not has_dates:
        finished(app.button(key="run").click().run())
    page = page_text(app)
    from_page = finished(app.button(key="summary").click().run()).session_state["job_summary"].future.result()
    run("summary", path, "--days", 14, "-o", written := tmp_path / "summary.html")
    for text in page, text_of(from_page), text_of(written.read_text(encoding="utf-8")):
        assert [sentence for sentence in verdict if sentence not in text] == []
    if has_dates:
        assert verdict.figures in " ".join(run("backtest", path, "--days", 14).output.split())


def test_one_new_customer_does_not_fail_the_run_of_a_model_with_its_fallback(shops, tmp_path):
    rr.save(shops[True][1].with_fallback(), saved := tmp_path / "shop.rulerec")
    ran = run(
        "recommend", saved, "-u", USER, "-u", "newcomer", "--mailing", "-o", listed := tmp_path / "list.csv"
    )
    assert "1 user whom the data lacks got popular items: newcomer." in " ".join(ran.output.split())
    assert "nothing is left" not in ran.output
    assert set(pd.read_csv(listed).query("user_id == 'newcomer'")["source"]) == {"popular"}
    rr.save(shops[True][1], saved)
    assert CliRunner().invoke(cli, ["recommend", str(saved), "-u", USER, "-u", "newcomer"]).exit_code == 4
    assert CliRunner().invoke(cli, ["recommend", str(saved), "-u", "newcomer"]).exit_code == 4


def test_a_saved_model_that_is_fitted_with_another_setting_keeps_its_list(shops, tmp_path):
    rr.save(shops[True][1].with_repeats().with_fallback(), saved := tmp_path / "shop.rulerec")
    run("fit", saved, "--n-neighbors", 20, "-o", again := tmp_path / "again.rulerec")
    model = rr.load(again)
    assert model.n_neighbors == 20
    assert {"new_or_again", "source"} <= set(model.recommend(USER))
