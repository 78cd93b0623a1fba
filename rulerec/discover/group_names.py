"""A name for each group of items, taken from what its members have in common."""

import re
from collections import Counter
from collections.abc import Iterable

from rulerec.core.arrays import Ints
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.discover.kinship import COLORS, title_words

# Words that say nothing about what an item is.
_FILLERS = COLORS | frozenset(
    "a an and assorted de design for from ii iii in large mini of on or other pack part set small the to with".split()
)
_YEAR = re.compile(r"\((\d{3})\d\)\s*$")
_ASIDES = re.compile(r"(\s+\([^()]*\))+\s*$")
_TRAILING_ARTICLE = re.compile(r"^(.*), (The|An?)$")

# The least share of a group that each kind of description must fit to be in its name.
_CATEGORY_SHARE = 0.5
_DECADE_SHARE = 0.6
_WORD_SHARE = 0.35
_PHRASE_SHARE = 0.2
_FEWEST_MEMBERS = 3
_LEAST_LIFT = 1.5  # how much more common in the group than on the whole map


def name_groups(ratings: Ratings, groups: list[Ints]) -> list[str]:
    """Different names for groups of items, in each of which the best known come first."""
    describer = _Describer(ratings, [item for group in groups for item in group.tolist()])
    themes = [describer.theme(group.tolist()) for group in groups]
    names: list[str] = []
    for group, theme in zip(groups, themes, strict=True):
        name = theme if theme and themes.count(theme) == 1 else _best_known(ratings, group)
        names.append(f"{name} ({len(names) + 1})" if name in names else name)
    return names


def _best_known(ratings: Ratings, group: Ints) -> str:
    """A name for a group without a theme of its own."""
    first, second = (_short_title(ratings.titles[item]) for item in group[:2])
    return f"{first} and {second}" if len(group) == 2 else f"{first}, {second} and more"


class _Describer:
    """Knows the categories, title phrases and decade of each item on the map."""

    def __init__(self, ratings: Ratings, items: list[int]) -> None:
        tastes = Tastes.of(ratings)
        self.categories = {item: tastes.kinds_of(item) for item in items}
        self.phrases = {item: _phrases(ratings.titles[item]) for item in items}
        self.decades = {
            item: [f"{start}0s" for start in _YEAR.findall(ratings.titles[item])] for item in items
        }

    def theme(self, group: list[int]) -> str:
        """What sets a group apart, as in "1980s comedy" or "Lunch bag, jumbo bag". It may be nothing."""
        categories = _typical(group, self.categories, _CATEGORY_SHARE)[:2]
        if categories:
            decade = _typical(group, self.decades, _DECADE_SHARE)[:1]
            return " ".join([*decade, " and ".join(categories)])
        phrases: list[str] = []
        undescribed = group
        while len(phrases) < 2 and len(undescribed) >= _FEWEST_MEMBERS:
            part = len(undescribed) / len(group)
            clear = _typical(undescribed, self.phrases, _WORD_SHARE / part)
            likely = _typical(undescribed, self.phrases, _PHRASE_SHARE / part)
            typical = [phrase for phrase in likely if " " in phrase or phrase in clear]
            if not typical:
                break
            phrases.append(typical[0])
            undescribed = [item for item in undescribed if typical[0] not in self.phrases[item]]
        more = " and more" if phrases and len(undescribed) > len(group) / 2 else ""
        return ", ".join(phrases).capitalize() + more


def _typical(group: list[int], features: dict[int, list[str]], least_share: float) -> list[str]:
    """The features that many members have and few other items, the most telling first."""
    inside = _counted(features[item] for item in group)
    overall = _counted(features.values())
    scores = {}
    for feature, count in inside.items():
        share = count / len(group)
        usual_share = overall[feature] / len(features)
        if count >= min(_FEWEST_MEMBERS, len(group)) and share >= max(least_share, _LEAST_LIFT * usual_share):
            own_part = count / overall[feature]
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


def _short_title(title: str) -> str:
    """A title without its year, with its article in front, and not all in capitals."""
    short = _TRAILING_ARTICLE.sub(r"\2 \1", _ASIDES.sub("", title))
    return short.capitalize() if short.isupper() and " " in short else short
