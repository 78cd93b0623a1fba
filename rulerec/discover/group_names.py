"""A short name for each group of items, taken from what its members have in common."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count

from rulerec.core.arrays import Ints
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.discover.kinship import COLORS, title_words

BETWEEN_PARTS = " · "  # of a name that has two, as in "Lunch bag · Jumbo bag"

# Words that say nothing about what an item is.
_SMALL_WORDS = [
    "and",
    "for",
    "from",
    "iii",
    "the",
    "with",
]  # those of under three letters are left out anyway
_VAGUE_WORDS = ["assorted", "design", "large", "mini", "other", "pack", "part", "set", "small"]
_FILLERS = COLORS | {*_SMALL_WORDS, *_VAGUE_WORDS}
_YEAR = re.compile(r"\((\d{3})\d\)\s*$")
_ASIDES = re.compile(r"(\s+\([^()]*\))+\s*$")
_TRAILING_ARTICLE = re.compile(r"^(.*), (The|An?)$")

# The least share of a group that each kind of description must fit to be in its name.
_CATEGORY_SHARE = 0.5
_DECADE_SHARE = 0.5
_THEME_SHARE = 0.4  # of a phrase that names a group by itself
_WORD_SHARE = 0.2
_PHRASE_SHARE = 0.1
_FEWEST_MEMBERS = 3
_LEAST_LIFT = 1.5  # how much more common in the group than on the whole map
_COMMONEST = 0.45  # a category with a larger share of the whole map says too little
_SHORT = 18  # characters of a title that can be half of a name
_WELL_KNOWN = 5  # members of a group that may give it its name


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
        self.categories = {item: tastes.kinds.of(item) for item in items}
        self.phrases = {item: _phrases(self.titles[item]) for item in items}
        self.decades = {
            item: [f"{start}0s" for start in _YEAR.findall(ratings.titles[item])] for item in items
        }

    def names(self, group: list[int]) -> Iterator[str]:
        """Names for a group, the best first, without end."""
        categories = _typical(group, self.categories, _CATEGORY_SHARE)[:2]
        if categories:
            decade = _typical(group, self.decades, _DECADE_SHARE)[:1]
            yield " ".join([*decade, " and ".join(categories)])
        phrases, share = self._common_phrases(group)
        if share >= _THEME_SHARE:
            yield BETWEEN_PARTS.join(phrases)
        # "Soft drinks, 2 liters" is "Soft drinks" here.
        titles = list(dict.fromkeys(self.titles[item].partition(", ")[0] for item in group[:_WELL_KNOWN]))
        short_titles = [title for title in titles if len(title) <= _SHORT]
        if len(group) == 2:
            yield " and ".join(self.titles[item] for item in group)
        if len(short_titles) >= 2:
            yield BETWEEN_PARTS.join(short_titles[:2])
        parts = list(dict.fromkeys([*phrases, *sorted(titles, key=len)]))[:2]
        yield BETWEEN_PARTS.join(parts)
        yield from (f"{parts[0]} ({number})" for number in count(2))

    def _common_phrases(self, group: list[int]) -> tuple[list[str], float]:
        """Up to two phrases of the titles, each of other members, and the share of the group that they fit."""
        phrases: list[str] = []
        undescribed = group
        while len(phrases) < 2 and len(undescribed) >= _FEWEST_MEMBERS:
            fits = _counted(self.phrases[item] for item in undescribed)
            typical = _typical(undescribed, self.phrases, _PHRASE_SHARE * len(group) / len(undescribed))
            typical = [
                phrase for phrase in typical if " " in phrase or fits[phrase] >= _WORD_SHARE * len(group)
            ]
            if not typical:
                break
            # "Lunch bag" says more than "bag", if it fits at least a third as many.
            best = typical[0]
            longer = [
                phrase
                for phrase in typical
                if f" {best} " in f" {phrase} " and 3 * fits[phrase] >= fits[best]
            ]
            phrase = max(longer, key=lambda phrase: phrase.count(" "))
            # "Christmas" takes the place of "vintage christmas".
            phrases = [earlier for earlier in phrases if f" {phrase} " not in f" {earlier} "] + [phrase]
            undescribed = [item for item in undescribed if phrase not in self.phrases[item]]
        return [phrase.capitalize() for phrase in phrases], 1 - len(undescribed) / len(group)


def _typical(group: list[int], features: dict[int, list[str]], least_share: float) -> list[str]:
    """The features that many members have and few other items, the most telling first."""
    inside = _counted(features[item] for item in group)
    overall = _counted(features.values())
    scores = {}
    for feature, n_inside in inside.items():
        share = n_inside / len(group)
        usual_share = overall[feature] / len(features)
        own_part = n_inside / overall[feature]
        is_common = n_inside >= min(_FEWEST_MEMBERS, len(group)) and share >= least_share
        is_telling = share >= _LEAST_LIFT * usual_share and (usual_share <= _COMMONEST or own_part > 0.5)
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
