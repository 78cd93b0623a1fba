import inspect
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import get_args, get_type_hints

import networkx as nx
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.cli import flags, inputs, terminal
from rulerec.cli.flags import READING_FLAGS
from rulerec.cli.options import Data, Settings
from rulerec.core.home import HOME
from rulerec.core.messages import Message, Setting
from rulerec.data import fetch
from rulerec.data.samples import SAMPLES
from rulerec.models import registry
from rulerec.models.neighbors.similarity import SIMILARITIES

TITLE = "[bold]M*A*S*H[/] :smile: \x1b[2J"


@pytest.fixture(scope="module")
def movies():
    return rr.load_sample()


def test_without_a_file_it_recommends_movies(run, movies):
    expected = (
        rr.WeightedNRR()
        .fit(movies, chosen=registry.METHODS["weighted"].chosen("movies"))
        .recommend(42, reasons=True)
    )
    code, out, _ = run("recommend --user 42")
    assert code == 0
    for line, row in zip(out.splitlines()[1:], expected.itertuples(), strict=True):
        assert row.title in line
        assert line.endswith(row.reason)
    assert "is number 1" in run("explain").out
    assert run("explain --user 42 --item 'toy story 2'").out.startswith("Toy Story 2 (1999) is")


@pytest.mark.parametrize("everyone", ["", "--all"])
def test_all_users_as_csv_json_and_a_file(run, toy, everyone):
    expected, line = (
        toy.recommend_all(reasons=True),
        f"recommend toy.csv --n-learn 3 --n-predict 3 {everyone}",
    )
    as_csv = run(f"{line} --format csv")
    assert_frame_equal(as_csv.frame(), expected)
    assert "Kept" in as_csv.err
    assert json.loads(run(f"{line} --format json").out) == expected.to_dict("records")
    assert run(f"{line} -o all.parquet").out == ""
    assert_frame_equal(pd.read_parquet("all.parquet"), expected)


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        ("--least-support 0.3 --alpha 1 --max-length 0", rr.NRR(rr.IMSApriori(0.3, 1.0), max_length=None)),
        ("", rr.WeightedNRR()),
        ("--similarity cosine", rr.WeightedNRR(similarity="cosine")),
        ("--min-count 2", rr.NRR(min_count=2)),
        ("--n-predict 4", rr.NRR(n_predict=4)),
        ("--beta 0.5", rr.NRR(rr.MSApriori(0.19, 0.5))),
        ("--policy adaptive --similarity cosine", rr.NRR(rr.AdaptiveSupport(), similarity="cosine")),
        ("-m global --min-support 0.4", rr.GlobalRules(rr.Apriori(0.4))),
        ("-m knn --n-neighbors 2", rr.UserKNN(n_neighbors=2)),
        ("-m weighted --penalty 7", rr.WeightedNRR(penalty=7.0)),
    ],
)
def test_flags_make_the_model(run, flags, model):
    assert run(f"fit toy.csv {flags} -o m.rulerec").code == 0
    assert repr(rr.load("m.rulerec")) == repr(model)


def test_a_saved_model_keeps_its_settings_and_rules_until_told_otherwise(run, toy):
    run("fit toy.csv --n-learn 3 --n-predict 3 --rules rules.yaml -o m.rulerec")
    steered = toy.with_rules(rr.BusinessRules.load("rules.yaml"))
    expected = steered.with_fallback().recommend_all().drop(columns="source")
    assert_frame_equal(run("recommend m.rulerec --format csv --no-reasons").frame(), expected)
    assert "Recalled" in run("explain m.rulerec -u User1 -i Item6").out
    assert run("fit m.rulerec --n-learn 4 -o m.rulerec").code == 2
    assert rr.load("m.rulerec").n_learn == 3
    run("fit m.rulerec --n-learn 4 -o changed.rulerec")
    changed = rr.load("changed.rulerec")
    assert (changed.n_learn, changed.n_predict, changed.business_rules) == (4, 3, steered.business_rules)


def test_a_saved_penalty_is_not_searched_for_again(run, monkeypatch):
    run("fit toy.csv -m weighted -o m.rulerec")
    monkeypatch.delattr("rulerec.models.personal_rules.learning.learn")
    assert run("fit m.rulerec --n-neighbors 2 -o changed.rulerec").code == 0
    changed = rr.load("changed.rulerec")
    assert (changed.n_neighbors, changed.penalty_) == (2, rr.load("m.rulerec").penalty_)


def test_suggested_settings_are_used_and_said(run):
    suggestion = rr.suggest_settings(rr.load_sample("toy"))
    assert suggestion.sentence in run("fit toy.csv --suggest -o m.rulerec").err
    assert repr(rr.load("m.rulerec")) == repr(suggestion.model)


def test_suggested_settings_are_not_judged_on_the_data_that_chose_them(run):
    run("fit toy.csv --suggest -o m.rulerec")
    run("fit m.rulerec --rules rules.yaml -o again.rulerec")
    for name in "m.rulerec", "again.rulerec":
        ran = run(f"evaluate {name}")
        assert (ran.code, ran.out) == (2, "")
        assert "come from --suggest" in ran.err
    assert run("evaluate m.rulerec -m popular").code == 0
    by_hand = "-m nrr --n-learn 3 --format csv"
    assert (
        run(f"evaluate m.rulerec {by_hand}")
        .frame()["ndcg"]
        .equals(run(f"evaluate toy.csv {by_hand}").frame()["ndcg"])
    )


@pytest.mark.parametrize("key", registry.METHODS)
def test_each_method_starts_from_the_apps_settings(run, key):
    assert f"\n{key} " in run("methods").out
    assert run(f"fit --sample toy -m {key} -o m.rulerec").code == 0
    default = registry.METHODS[key].default(rr.load_sample("toy"), "toy")
    assert rr.load("m.rulerec").settings == default.settings


@pytest.mark.parametrize("by", ["item", "rule", "neighbor", "evidence"])
def test_each_view_adds_up_to_the_score(run, toy, by):
    line = f"explain --sample toy -m nrr --user User1 --item Item8 --by {by}"
    assert run(f"{line} --format csv").frame()["contribution"].sum() == pytest.approx(0.3849, abs=1e-4)
    assert toy.explain("User1", "Item8").reason in run(line).out


def test_a_table_says_what_it_leaves_out_and_a_file_leaves_out_nothing(run, toy):
    expected, line = toy.rules("User1"), "rules --sample toy -m nrr -u User1"
    assert f"The first 2 of {len(expected)} rules" in run(f"{line} --top 2").err
    run(f"{line} -o rules.xlsx")
    assert_frame_equal(rr.read_rules("rules.xlsx"), expected)
    run(f"{line} --itemsets -o sets.csv")
    assert set(rr.read_rules("sets.csv")["itemsets"]) == set(toy.itemsets("User1").to_frame()["itemsets"])
    run(f"{line} -o efig.graphml")
    assert len(nx.read_graphml("efig.graphml")) == len(toy.efig("User1"))
    assert f"Wrote {len(expected)} rules" in run(f"{line} -o rules.pmml").err
    the_papers = rr.GlobalRules().fit(toy.ratings).rules()
    assert len(run("rules toy.csv --policy imsapriori --format csv").frame()) == len(the_papers)
    assert "weight" in run(f"{line} -m weighted --sort lift").out
    assert_frame_equal(
        run("neighbors --sample toy -m nrr -u User1 --format csv").frame(),
        toy.neighbors("User1"),
        check_dtype=False,
    )


def test_evaluate_gives_the_librarys_figures(run, monkeypatch):
    monkeypatch.setattr(terminal, "_LOG_SECONDS", 1000)
    models = {"nrr": rr.NRR(n_learn=10), "popular": rr.Popular()}
    expected = rr.evaluate(models, rr.load_sample("shop"), protocol="paper", folds=2, max_users=30, rng=3)
    line = "evaluate --sample shop -m nrr -m popular --n-learn 10 --protocol paper --folds 2 --max-users 30 --seed 3"
    as_csv = run(f"{line} --format csv")
    assert as_csv.frame()["f1"].tolist() == pytest.approx(expected["f1"].tolist())
    assert as_csv.frame().loc[0, ["data", "protocol", "split"]].tolist() == [
        "the shop sample",
        "paper",
        "random",
    ]
    assert "Evaluating" not in as_csv.err
    monkeypatch.setattr(terminal, "_LOG_SECONDS", 0)
    as_table = run(line)
    assert rr.verdict(expected) in as_table.out
    assert "Evaluating: 100%" in as_table.err


@pytest.mark.parametrize("width", [40, 79, 80, 81, 82, 120])
def test_a_narrow_terminal_cuts_no_number(run, monkeypatch, width):
    line = "evaluate --sample toy -m popular -m weighted --penalty 5"
    piped = run(line).out
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert re.findall(r"\d\.\d*", run(line).out) == re.findall(r"\d\.\d*", piped) != []


def test_report(run, tmp_path):
    assert run("report --sample toy -m nrr -u User1 -o user.html").code == 0
    assert "Item6" in (tmp_path / "user.html").read_text()
    assert run("report --sample toy -m nrr -u User1").code == 0
    assert "Item6" in (tmp_path / "report.html").read_text()
    assert "exists already" in run("report --sample toy -u User2").err


def test_fetch_prints_the_folder(run, monkeypatch, tmp_path):
    monkeypatch.setattr(fetch.pooch, "retrieve", lambda *_, **__: "ml-1m.zip")
    monkeypatch.setattr(fetch, "_unpack", lambda _: None)
    assert run(f"fetch ml-1m --folder {tmp_path}")[:2] == (0, f"{tmp_path / 'ml-1m'}\n")


@pytest.mark.parametrize("on_terminal", [False, True])
def test_titles_stay_text(run, monkeypatch, on_terminal):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: on_terminal)
    pd.DataFrame({"item_id": ["Item8"], "title": [TITLE]}).to_csv("titles.csv", index=False)
    for command in "recommend", "explain -i Item8", "rules --top 200":
        out = run(f"{command} toy.csv --items titles.csv -u User1").out
        assert TITLE.replace("\x1b", "\\x1b") in out
        assert "\x1b[2J" not in out


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{100 + row // 3},{200 + row % 7},{1 + row % 5}\n" for row in range(60)).encode(),
        "user,item\nann,thé\nbob,thé\n".encode("cp1252"),
        b"user,item,date\nann,tea,01/02/2024\nbob,tea,03/04/2024\n",
        b"user,item,rating\n"
        + b"".join(b"u%d,tea,%d\n" % (n, [1, 2, 3, 4, 5, 99][n % 6]) for n in range(60)),
    ],
)
@pytest.mark.parametrize("choice", [0, 1])
def test_a_question_names_flags_that_settle_it(run, tmp_path, content, choice):
    (tmp_path / "data.csv").write_bytes(content)
    line, codes = "fit data.csv -o m.rulerec", []
    while len(codes) < 8 and (ran := run(line)).code == 3:
        answers = ran.err.split("Run it again with one of:\n")[1].splitlines()
        line += " " + answers[0 if codes else choice].strip().split("  ")[0]
        codes.append(ran.code)
    assert codes
    assert ran.code == 0, ran.err


def test_every_option_of_the_reader_has_a_flag():
    assert set(inspect.signature(rr.read_ratings).parameters) - {"source"} <= set(READING_FLAGS)


def test_messages_name_flags_and_leave_users_text():
    message = Message(
        "skip_lines.csv has n_learn=3. Pass ",
        Setting("missing", ["x y"]),
        ", or set ",
        Setting("like_threshold"),
        ".",
    )
    assert flags.worded(message, READING_FLAGS) == (
        'skip_lines.csv has n_learn=3. Pass --missing "x y", or set --like-threshold.'
    )


@pytest.mark.parametrize("text", ["Unit Price", "it's", ";", "|", 'a "b"', "$5", "", "é"])
def test_suggested_flags_are_quoted_for_the_shell(monkeypatch, text):
    assert shlex.split(flags.quoted(text)) == [text]
    monkeypatch.setattr(sys, "platform", "win32")
    assert flags.quoted(text) in (text, '"' + text.replace('"', '""') + '"')


@pytest.mark.parametrize(
    ("line", "code", "message"),
    [
        ("recommend none.csv", 1, "There is no file"),
        ("recommend rules.yaml --rules none.yaml --shape baskets", 1, "Cannot read none.yaml"),
        ("recommend toy.csv -u Nobody", 4, "There is no user 'Nobody'"),
        ("explain toy.csv -u User1 -i Item", 4, "--item Item1"),
        ("recommend toy.csv --least-support 19", 2, "--least-support must be a share"),
        ("recommend toy.csv --user-column who", 2, "--user-column must be one of"),
        ("recommend toy.csv -m popular --n-learn 3", 2, "--n-learn is no setting of popular"),
        ("recommend toy.csv --beta 0.5 --alpha 0.5", 2, "different policies"),
        ("recommend toy.csv --policy apriori", 2, "needs --min-support"),
        ("recommend --encoding cp1252", 2, "--encoding is for reading a data file"),
        ("recommend toy.csv -o toy.csv", 2, "would overwrite"),
        ("fit toy.csv -o toy.csv", 2, "End --output in .rulerec"),
        ("report toy.csv -o report.pdf", 2, "End --output in .html"),
        ("recommend toy.csv --min-overlap 5", 2, "--similarity corated"),
        ("evaluate toy.csv --density 70", 2, "--density must be a share"),
        ("recommend toy.csv -o out.txt", 2, "End --output in"),
        ("recommend toy.csv -o out.xlsx --format csv", 2, "does not go with"),
        ("evaluate toy.csv -o nowhere/out.csv", 2, "folder that exists"),
        ("evaluate toy.csv --suggest", 2, "held-out"),
        ("neighbors toy.csv -m popular", 2, "has no neighbors"),
        ("app none.csv", 1, "There is no file"),
        ("recommend --nonsense", 2, "--nonsense"),
    ],
)
def test_refusals(run, line, code, message):
    ran = run(line)
    assert (ran.code, ran.out) == (code, "")
    assert message in ran.err


def test_whom_the_method_cannot_serve_gets_the_apps_list_and_a_way_out(run):
    offered = rr.offer(rr.NRR(rr.IMSApriori(1)).fit(rr.load_sample("toy")), "User1")
    first = offered.items["item_id"][0]
    ran = run("recommend toy.csv -u User1 --least-support 1 --format csv")
    assert ran.frame()["item_id"].tolist() == offered.items["item_id"].tolist() != []
    assert "popular with everyone" in ran.err
    assert run(f"explain toy.csv -u User1 --least-support 1 -i {first}").out.startswith(
        f"{first} is number 1"
    )
    everyone = run("recommend toy.csv --least-support 1 --mailing --format csv")
    assert everyone.frame()[["new_or_again", "source"]].drop_duplicates().to_numpy().tolist() == [
        ["new", "popular"]
    ]
    assert "only what is popular with everyone" in everyone.err
    assert "lower --least-support" in everyone.err


def test_it_says_what_each_business_rule_did(run):
    assert (
        "“Recalled” takes Item6 off the list."
        in run("recommend --sample toy -m nrr -u User1 --rules rules.yaml").err
    )


@pytest.mark.parametrize(
    ("wanted", "title"),
    [
        ("schindlers list", "Schindler's List (1993)"),
        ("wall-e", "WALL·E (2008)"),
        ("spiderman", "Spider-Man (2002)"),
        ("toy story", "Toy Story (1995)"),
        ("1", "Toy Story (1995)"),
    ],
)
def test_items_are_found_as_people_type_them(movies, wanted, title):
    assert movies.label(inputs.find_item(movies, wanted)) == title


def test_the_app_gets_its_file_and_port(run, monkeypatch, tmp_path):
    started = []
    monkeypatch.setenv("RULEREC_DATA", "")
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: started.append(arguments))
    run("")
    run("app toy.csv --port 9000 --no-missing --user-column user_id")
    assert started == [["run", str(HOME / "app.py")], ["run", str(HOME / "app.py"), "--server.port=9000"]]
    options = {"user": "user_id", "missing": []}
    assert json.loads(os.environ["RULEREC_DATA"]) == {"path": str(tmp_path / "toy.csv"), "options": options}


def test_help_shows_no_value_beside_a_switch(run):
    lines = run("recommend --help").out.splitlines()
    assert [line for line in lines if "bool" in line.lower() and "--help" not in line] == []


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.5, 0.0], ["0.500", "0.000"]),
        ([0.0052, -0.0004], ["0.00520", "-0.00040"]),
        ([0.04, 4e-54], ["0.04000", "4e-54"]),
    ],
)
def test_no_small_number_is_shown_as_zero(capsys, values, shown):
    terminal.print_table([pd.DataFrame({"x": values})])
    assert capsys.readouterr().out.split() == ["x", *shown]


def test_a_log_does_not_repeat_itself(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "_LOG_SECONDS", 0)
    with terminal.progress("Working") as progress:
        for done in (750, 751, 752, 1000):
            progress(done, 1000)
    assert capsys.readouterr().err.splitlines() == ["Working: 75%", "Working: 100%"]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "rulerec", "recommend", "--help"]
    ran = subprocess.run(command, cwd=HOME, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert imported.isdisjoint({"numba", "numpy", "pandas", "streamlit"})


def test_a_registered_method_is_in_every_command_that_takes_one(run, monkeypatch):
    class Newcomer(rr.Popular):
        pass

    monkeypatch.setitem(
        registry.METHODS, "new", registry.Method("new", "Newcomer", "Just in.", "#336699", Newcomer)
    )
    assert "Newcomer" in run("methods").out
    for command in "recommend", "explain -u User1":
        assert run(f"{command} toy.csv -m new").out == run(f"{command} toy.csv -m popular").out != ""
    assert "new" in set(run("evaluate toy.csv --format csv").frame()["model"])
    run("report toy.csv -m new -o new.html")
    assert "Newcomer" in Path("new.html").read_text(encoding="utf-8")
    assert "new; got 'old'" in run("recommend toy.csv -m old").err


def test_every_sample_and_similarity_can_be_named():
    def choices(group, name):
        literal = get_args(get_args(get_type_hints(group, include_extras=True)[name])[0])[0]
        return set(get_args(literal))

    assert choices(Data, "sample") == set(SAMPLES)
    assert choices(Settings, "similarity") == set(SIMILARITIES)


def test_a_method_that_the_data_cannot_feed_says_what_is_lacking(run):
    assert "This data lacks dates" in run("recommend toy.csv -m trending").err
    assert "lacks" not in run("recommend toy.csv -m popular").err


def test_someone_who_has_everything_is_not_sent_to_another_method(run, tmp_path):
    (tmp_path / "all.csv").write_text("user,item\nann,tea\nann,jam\n")
    assert "For ann, nothing is left to recommend." in run("explain all.csv").err


def test_sorting_the_rules_that_hold_searches_by_that_measure(run, tmp_path):
    rare_pairs = [f"a{pair},b{pair}" for pair in range(300)] * 12
    (tmp_path / "baskets.csv").write_text("\n".join(["tea,jam"] * 400 + rare_pairs))
    first = run("rules baskets.csv --shape baskets --no-header --sort support --top 1 --format csv")
    assert first.frame()["count"].tolist() == [400]
    assert "The first 1 of 602 rules" in first.err
