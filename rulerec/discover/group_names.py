"""A short name for each group of items, taken from what its members have in common."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

from rulerec.core.arrays import Ints
from rulerec.core.wording import capitalized
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.discover.alike import COLORS, title_words

BETWEEN_PARTS = " · "  # of a name that has two, as in "Lunch bag · Jumbo bag"

# Words that say nothing about what an item is. Those of under three letters are left out anyway.
_SMALL_WORDS = {"and", "for", "from", "iii", "the", "with"}
_VAGUE_WORDS = {"assorted", "design", "large", "mini", "other", "pack", "part", "set", "small"}
_FILLERS = COLORS | _SMALL_WORDS | _VAGUE_WORDS
_YEAR = re.compile(r"\((\d{3})\d\)\s*$")
_ASIDES = re.compile(r"(\s+\([^()]*\))+\s*$")
_TRAILING_ARTICLE = re.compile(r"^(.*), (The|An?)$")

# The least share of a group that a description must fit to be in its name.
_CATEGORY_SHARE = 0.5  # for a category that names it by itself
_THEME_SHARES = (0.4, 0.3)  # for two categories or phrases together: a good fit, and one that will do
_WORD_SHARE = 0.15
_PART_SHARE = 0.1
_FEWEST_MEMBERS = 3
_LEAST_LIFT = 1.3  # how much more common in the group than on the whole map
_COMMONEST = 0.4  # the most of the other items on the map that a kind may fit
_SHORT = 16  # characters of a category that can be half of a name
_LONGEST_ERA = 3  # decades from the first to the last


def name_groups(ratings: Ratings, groups: list[Ints]) -> list[str]:
    """Different names for groups of items, in each of which the best known come first."""
    describer = _Describer(ratings, [item for group in groups for item in group.tolist()])
    names: list[str] = []
    for group in groups:
        names.append(next(name for name in describer.names(group.tolist()) if name not in names))
    return names


def short_title(title: str) -> str:
    """A title without its year, with its article in front, and not all in capitals."""
    short = " ".join(_TRAILING_ARTICLE.sub(r"\2 \1", _ASIDES.sub("", title)).split())
    return short.capitalize() if short.isupper() and " " in short else short


class _Describer:
    """Knows the categories, title phrases and decade of each item on the map."""

    def __init__(self, ratings: Ratings, items: list[int]) -> None:
        tastes = Tastes.of(ratings)
        self.titles = {item: short_title(ratings.titles[item]) for item in items}
        self.kinds = {item: tastes.kinds.of(item) for item in items}  # broad ones, such as departments
        self.categories = {
            item: [name for name in tastes.categories.of(item) if len(name) <= _SHORT] for item in items
        }
        self.phrases = {item: _phrases(self.titles[item]) for item in items}
        self.decades = {
            item: [10 * int(start) for start in _YEAR.findall(ratings.titles[item])] for item in items
        }

    def names(self, group: list[int]) -> Iterator[str]:
        """Names for a group, the best first, without end."""
        era = self._era(group)
        # "Grocery" or "Drama" says too little by itself, where half of the map is that.
        kinds = _typical(group, self.kinds, _CATEGORY_SHARE, most_usual=1 if era else _COMMONEST)
        if kinds:
            yield era + " and ".join(kinds[:2])
        for least_share in _THEME_SHARES:
            for features in (self.categories, self.phrases):
                parts, share = _covering(group, features)
                if share >= least_share:
                    yield era + BETWEEN_PARTS.join(map(capitalized, parts))
        # Its members have nothing in common but their buyers, so the name claims no more.
        if len(group) == 2:
            yield " and ".join(self.titles[item] for item in group)
        # "Soft drinks, 2 liters" is "Soft drinks" here.
        yield from (f"Around {self.titles[item].partition(', ')[0]}" for item in group)
        yield from (f"Around {self.titles[group[0]]} ({number})" for number in count(2))

    def _era(self, group: list[int]) -> str:
        """As in "1990s " or "1940s–1960s ", if the titles end in years and most lie that close."""
        decades = sorted(decade for item in group for decade in self.decades[item])
        if len(decades) < len(group) / 2:
            return ""
        first, last = decades[len(decades) // 4], decades[-1 - len(decades) // 4]
        if last - first > 10 * _LONGEST_ERA:
            return ""
        return f"{first}s " if first == last else f"{first}s–{last}s "


def _covering(group: list[int], features: dict[int, list[str]]) -> tuple[list[str], float]:
    """Up to two features, each of other members, and the share of the group that they fit."""
    chosen: list[str] = []
    undescribed = group
    while len(chosen) < 2 and len(undescribed) >= _FEWEST_MEMBERS:
        fits = _counted(features[item] for item in undescribed)
        typical = _typical(undescribed, features, _PART_SHARE * len(group) / len(undescribed))
        typical = [text for text in typical if " " in text or fits[text] >= _WORD_SHARE * len(group)]
        if not typical:
            break
        # "Lunch bag" says more than "bag", if it fits at least a third as many.
        best = typical[0]
        longer = [text for text in typical if f" {best} " in f" {text} " and 3 * fits[text] >= fits[best]]
        feature = max(longer, key=lambda text: text.count(" "))
        # "Christmas" takes the place of "vintage christmas".
        chosen = [earlier for earlier in chosen if f" {feature} " not in f" {earlier} "] + [feature]
        undescribed = [item for item in undescribed if feature not in features[item]]
    return chosen, 1 - len(undescribed) / len(group)


def _typical(
    group: list[int], features: dict[int, list[str]], least_share: float, most_usual: float = 1
) -> list[str]:
    """The features that many members have and few other items, the most telling first."""
    inside = _counted(features[item] for item in group)
    overall = _counted(features.values())
    scores = {}
    for feature, n_inside in inside.items():
        share = n_inside / len(group)
        usual_share = overall[feature] / len(features)
        own_part = n_inside / overall[feature]
        is_common = n_inside >= min(_FEWEST_MEMBERS, len(group)) and share >= least_share
        n_outside = overall[feature] - n_inside
        is_telling = share >= _LEAST_LIFT * usual_share and n_outside <= most_usual * (
            len(features) - len(group)
        )
        if is_common and is_telling:
            n_words = len(feature.split())  # "hot water bottle" says more than "bottle"
            scores[feature] = share * (own_part * n_words) ** 0.5
    return sorted(scores, key=lambda feature: (-scores[feature], feature))


def _counted(lists: Iterable[list[str]]) -> Counter[str]:
    """In how many of the lists each text occurs."""
    return Counter(text for texts in lists for text in set(texts))


def _phrases(title: str) -> list[str]:
    """Each run of one to three telling words in a title."""
    words = [
        "" if word in _FILLERS or len(word) < 3 or any(map(str.isdigit, word)) else word
        for word in title_words(title)
    ]
    runs = (words[start : start + length] for length in (1, 2, 3) for start in range(len(words) - length + 1))
    return [" ".join(run) for run in runs if all(run)]
