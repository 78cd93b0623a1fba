"""Open, propose, change and apply, as the Data page does."""

import json

import pytest
from data.uploads import cells, read, upload

from rulerec import DataError
from rulerec.cli.flags import READING_FLAGS, as_typed
from rulerec.cli.options import Reading
from rulerec.importing.files.delimited import TextTable
from rulerec.importing.read import open_source

SHOP = (
    "Kunde,Beleg,Ware,Tag,Qty,Price,Status,Country\n"
    "ann,1,tea,01/02/2024,2,1.5,paid,DE\nann,2,jam,03/02/2024,1,4,paid,DE\nbo,3,tea,04/02/2024,1,1.5,refunded,FR\n"
)


def test_a_proposal_shows_the_rows_a_role_for_each_column_and_its_questions():
    proposal = open_source(upload(SHOP)).propose()
    assert proposal.preview.loc[2].tolist() == SHOP.splitlines()[1].split(",")
    assert proposal.roles == ["user", "", "item", "time", "quantity", "price", "status", "group"]
    asked = [(question.option, question.column) for question in proposal.questions]
    assert asked == [("shape", None), ("user", 0), ("item", 2), ("day_first", 3)]
    assert proposal.reading.day_first


@pytest.mark.parametrize(
    "content",
    [
        SHOP,
        "Name,Email,Lineitem name\n#1,,Tea\n#1,,Jam\n#2,ann@shop.org,Tea\n#3,,Rice\n",
        "1,5,4,881250949\n1,6,2,881250950\n2,5,3,881250951\n",
        "T1,tea,jam\nT2,rice\nT3,jam,rice,tea\n",
        "Timestamp,Email,Alien,Jaws,Up\n1/31/2024 10:00,ann,5,,2\n1/31/2024 10:05,bo,3,4,\n",
        "a,b\n1,0\n0,1\n1,1\n",
        "wind,crowd,swim\n" + "no,big,no\nyes,big,no\nno,,yes\n" * 2,
    ],
)
def test_its_options_give_the_same_data_with_no_question(content):
    opened = open_source(upload(content))
    proposal = opened.propose()
    applied, again = opened.apply(proposal), read(content, **json.loads(json.dumps(proposal.options)))
    assert again.rows.to_frame().equals(applied.rows.to_frame())
    assert (again.who, again.summary.uses) == (applied.who, applied.summary.uses)


def test_its_options_heed_a_column_that_only_the_next_export_fills():
    first = "Customer,SKU,Cancelled at\nann,tea,\nbo,tea,\nbo,jam,{}\n"
    options = open_source(upload(first.format(""))).propose().options
    assert list(read(first.format("2024-01-31"), **options).item_ids) == ["tea"]


def test_a_role_is_changed_without_parsing_again(monkeypatch):
    opened = open_source(upload(SHOP))
    proposal = opened.propose(user="Kunde", price="Price")
    monkeypatch.setattr(TextTable, "columns", None)
    for column, role in [(1, "user"), (5, "total"), (6, "")]:
        proposal = opened.propose(**proposal.with_role(column, role))
    ratings = opened.apply(proposal)
    assert (proposal.roles[:2], list(ratings.user_ids), ratings.spend.sum()) == (
        ["", "user"],
        ["1", "2", "3"],
        7,
    )


def test_the_roles_of_a_matrix():
    opened = open_source(upload("user,Alien,Jaws,Up\nann,5,,2\nbo,3,4,\n"))
    proposal = opened.propose(**opened.propose().with_role(3, ""))
    assert (proposal.roles, set(proposal.role_labels)) == (["user", "item", "item", ""], {"user", "item", ""})
    assert cells(opened.apply(proposal)) == {("ann", "Alien"): 5, ("bo", "Alien"): 3, ("bo", "Jaws"): 4}


def test_a_reading_that_cannot_be_applied_still_shows_the_table():
    opened = open_source(upload("user,item\nann,tea\n"))
    proposal = opened.propose(**opened.propose().with_role(1, ""))
    assert "no column left" in str(proposal.error) and proposal.preview.shape == (1, 2)
    with pytest.raises(DataError, match="no column left"):
        opened.apply(proposal)


def test_the_command_takes_the_options_as_they_are_spelled():
    options = {"currency": "€", "total": "Line Sum", "roles": {"Stage 1": "status"}}
    assert (
        as_typed(options, READING_FLAGS) == '--currency "€" --total-column "Line Sum" --role "Stage 1=status"'
    )
    assert Reading(currency="€", total_column="Line Sum", role=["Stage 1=status"]).arguments() == options
