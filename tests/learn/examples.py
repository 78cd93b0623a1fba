"""The lessons' own tables."""

from rulerec.learn.course import BY_NAME

STARS = BY_NAME["baskets"].example
GROCERIES = BY_NAME["measures"].example
BREAKFASTS = BY_NAME["apriori"].example
RARE_PAIR = BY_NAME["rare_items"].example
GAP = BY_NAME["efig"].example
TOY = BY_NAME["neighborhoods"].example
SEQUEL = BY_NAME["neighborhoods"].steps[-1].example
SEQUELS = BY_NAME["weights"].example
TWO_TASTES = BY_NAME["trust"].example
BIG_BASKETS = BY_NAME["chance"].example
