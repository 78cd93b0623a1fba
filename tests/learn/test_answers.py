import pytest

import rulerec as rr
from rulerec.learn.answers import Question, read_number


@pytest.mark.parametrize(
    "text", ["2/3", "0.67", "0,67", "67%", " 66,7 % ", ".667", "4 / 6", "0.66", "2 of 3"]
)
def test_the_forms_of_a_right_answer(text):
    assert Question("", 2 / 3, "").is_right(text)


@pytest.mark.parametrize(
    ("answer", "text"),
    [
        (3, "3 of 8"),
        (3, "3 baskets"),
        (3, "3 baskets of 8."),
        (3, "3 out of the 8 baskets"),
        (3, "6/2"),
        (10 / 18, "10 out of 18"),
        (2.5, "2 1/2"),
        (2.5, "2 1/2 baskets"),
        (1.5, "1.5x"),
        (0.87, "0.33/0.38 = 0.87"),
        (0.87, "lift ≈ 0.87"),
        (2.5, "2.5 stars"),
        (0.5, "50 percent"),
        (0.25, "1 over 4"),
        (0.25, "one out of four"),
        (3, "at least 3"),
        (2, "Two witnesses"),
        (0, "none"),
        (0.41, "0.16+0.25"),
        (0.41, "0,16 + 0,25"),
        (0.61, "(0.16 + 0.05 × 2) + (0.25 + 0.05 × 2)"),
        (1.5, "3/4 ÷ 5/10"),
        (1.5, "75% / 50%"),
        (1.75, "3/4 + 1/2 + 2/4"),
        (0.71, "(6 × 2 − 3 × 2) ÷ √(3 × 3 × 2 × 4)"),
        (1, "2/3 + 0.5 x 2/3"),
        (45, "10 times 9 over 2"),
        (-0.5, "−0.5"),
    ],
)
def test_an_answer_in_the_lessons_own_words(answer, text):
    assert Question("", answer, "").is_right(text)
    assert not Question("", answer + 1, "").is_right(text)


@pytest.mark.parametrize("text", ["0.7", "0.65", "67", "3/2", "-0.67", "0.67%"])
def test_wrong_answers(text):
    assert not Question("", 2 / 3, "").is_right(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "many",
        "2 or 3",
        "not 2",
        "2 =",
        "1/0",
        "nan",
        "1e999",
        "9" * 5000,
        "1,2,3",
        "2**3",
        "√(0-1)",
        "2 3",
        "(" * 150,
        "1+" * 500,
    ],
    ids=lambda text: text[:8],
)
def test_what_is_no_number_gets_a_hint(text):
    with pytest.raises(rr.DataError, match="2/3"):
        read_number(text)


def test_items_are_read_in_any_order_and_case():
    question = Question("", frozenset({"Jam", "Tea"}), "", ("Jam", "Milk", "Tea"))
    assert question.is_right("tea and JAM") and question.is_right("{Jam, Tea}")
    assert not question.is_right("Jam") and not question.is_right("none")
    with pytest.raises(rr.DataError, match="Jam, Milk and Tea"):
        question.is_right("Jam, Tee")


@pytest.mark.parametrize(
    ("side", "text"),
    [
        ("", "Jam (6), Tea (4)"),
        ("", "Jam: 6; Tea: 4"),
        ("", "Jam (6 baskets) and Tea (4 baskets)."),
        ("", "Jam → Tea"),
        ("", "Only Jam + Tea"),
        ("left", "Jam ⇒ Milk, Tea ⇒ Milk"),
        ("left", "jam->milk and tea => milk"),
        ("left", "Jam and Tea ⇒ Milk"),
        ("left", "Jam, Tea"),
        ("right", "Milk ⇒ Jam (3 of 4), Milk ⇒ Tea (2/4)"),
        ("right", "Milk ⇒ Jam, Tea"),
    ],
)
def test_items_are_read_with_their_counts_and_out_of_rules(side, text):
    known = ("Jam", "Milk", "Tea")
    assert Question("", frozenset({"Jam", "Tea"}), "", known, side=side).is_right(text)
    assert not Question("", frozenset(known), "", known, side=side).is_right(text)
