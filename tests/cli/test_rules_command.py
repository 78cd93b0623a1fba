"""The rules command lists what the library's rule set holds."""

from pandas.testing import assert_frame_equal

import rulerec as rr


def test_no_count_depends_on_the_sort(run):
    expected = rr.rules_of(rr.load_sample("shop")).select(min_confidence=0.5)
    for sort in "support", "excess", "jaccard":
        listed = run(f"rules --sample shop --min-confidence 0.5 --sort {sort} --format csv").frame()
        assert len(listed) == len(expected) > 0
        assert listed[sort].is_monotonic_decreasing


def test_rules_between_categories(run):
    run("rules --sample shop --by-attribute category -o rules.csv")
    assert_frame_equal(
        rr.read_rules("rules.csv"), rr.find_rules(rr.load_sample("shop").by_attribute("category"))
    )
    assert "not both" in run("rules --sample shop --by-attribute category --user 7").err
