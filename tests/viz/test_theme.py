from hypothesis import given, seed
from hypothesis import strategies as st

from rulerec.viz.theme import shorten


@seed(0)
@given(st.text("ab ():-", max_size=80), st.integers(8, 40))
def test_a_short_text_fits_and_one_that_fits_is_kept(text, length):
    assert len(shorten(text, length)) <= length
    assert len(text) > length or shorten(text, length) == text


def test_the_titles_of_a_series_stay_apart():
    parts = ["Fellowship of the Ring (2001)", "Two Towers (2002)", "Return of the King (2003)"]
    assert len({shorten(f"The Lord of the Rings: The {part}", 25) for part in parts}) == 3
    assert shorten("The Silence of the Lambs (1991)", 28) == "The Silence of the Lambs"


def test_the_parts_of_a_series_keep_what_tells_them_apart():
    titles = [f"The Lord of the Rings: The {part} (2003)" for part in ("Return of the King", "Two Towers")]
    assert [shorten(title, 28) for title in titles] == [
        "Lord of…Return of the King",
        "Lord of the Rings…Two Towers",
    ]
