"""A short name for each group of items, taken from what its members have in common."""

import re
from collections import Counter
from collections.abc import Iterable

from rulerec.core.arrays import Ints
from rulerec.core.wording import capitalized, shortened
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.discover.alike import COLORS, title_words

# Words that say nothing about what an item is. Those of under three letters are left out anyway.
_SMALL_WORDS = {"and", "for", "from", "iii", "the", "with"}
_VAGUE_WORDS = {"assorted", "design", "large", "mini", "other", "pack", "part", "set", "small"}
_FILLERS = COLORS | _SMALL_WORDS | _VAGUE_WORDS
_YEAR = re.compile(r"\((\d{3})\d\)\s*$")
_TRAILING_ARTICLE = re.compile(r"^(.*), (The|An?)$")

_KIND_SHARE = 0.5  # the least share of a group that a genre or department must fit to name it
_PHRASE_SHARE = 0.25  # the same for a phrase of the titles
_FEWEST_MEMBERS = 3
_LEAST_LIFT = 1.3  # how much more common in the group than on the whole map
_COMMONEST = 0.4  # the most of the other items on the map that may share a group's name
_LONGEST_ERA = 30  # years from the first decade to the last


def name_groups(ratings: Ratings, groups: list[Ints]) -> list[str]:
    """Different names for groups of items, in each of which the best known come first."""
    titles = {item: short_title(ratings.titles[item]) for group in groups for item in group}
    kinds = {item: Tastes.of(ratings).kinds.of(item) for item in titles}
    phrases = {item: _phrases(title) for item, title in titles.items()}
    names: list[str] = []
    for group in groups:
        era = _era(ratings.titles[group])
        # "Grocery" or "Drama" says too little by itself, where half of the map is that.
        own_kinds = _typical(group, kinds, _KIND_SHARE, 1 if era else _COMMONEST)
        choices = [era + " and ".join(own_kinds[:2])] if own_kinds else []
        telling = _typical(group, phrases, _PHRASE_SHARE, _COMMONEST)
        choices += [capitalized(phrase) for phrase in telling[:1] if " " in phrase]
        if len(group) == 2:
            choices.append(" and ".join(titles[item] for item in group))
        # One word, such as "canned" or "dry", is no name. The best-known member that has it stands for the rest.
        examples = [item for item in group if telling and telling[0] in phrases[item]] + list(group)
        # "Soft drinks, 2 liters" is "Soft drinks" here.
        choices += [f"{titles[item].partition(', ')[0]} and more" for item in examples]
        choices.append(f"Group {len(names) + 1}")
        names.append(next(name for name in choices if name not in names))
    return names


def short_title(title: str) -> str:
    """A title without its year, with its article in front, and not all in capitals."""
    short = _TRAILING_ARTICLE.sub(r"\2 \1", shortened(" ".join(title.split())))
    return short.capitalize() if short.isupper() and " " in short else short


def _era(titles: Iterable[str]) -> str:
    """As in "1990s " or "1940s–1960s ", if most titles end in years and the middle half of those lie that close."""
    found = [_YEAR.search(title) for title in titles]
    decades = sorted(10 * int(year[1]) for year in found if year)
    if len(decades) < len(found) / 2:
        return ""
    first, last = decades[len(decades) // 4], decades[-1 - len(decades) // 4]
    if last - first > _LONGEST_ERA:
        return ""
    return f"{first}s " if first == last else f"{first}s–{last}s "


def _typical(group: Ints, features: dict[int, list[str]], least_share: float, most_usual: float) -> list[str]:
    """The features that many members have and few other items, the most telling first."""
    inside = Counter(feature for item in group for feature in set(features[item]))
    overall = Counter(feature for held in features.values() for feature in set(held))
    scores = {}
    for feature, n_inside in inside.items():
        share = n_inside / len(group)
        is_common = n_inside >= min(_FEWEST_MEMBERS, len(group)) and share >= least_share
        is_telling = share >= _LEAST_LIFT * overall[feature] / len(features)
        is_rare_elsewhere = overall[feature] - n_inside <= most_usual * (len(features) - len(group))
        if is_common and is_telling and is_rare_elsewhere:
            n_words = len(feature.split())  # "hot water bottle" says more than "bottle"
            scores[feature] = share * (n_inside / overall[feature] * n_words) ** 0.5
    return sorted(scores, key=lambda feature: (-scores[feature], feature))


def _phrases(title: str) -> list[str]:
    """Each run of one to three telling words in a title."""
    words = [
        "" if word in _FILLERS or len(word) < 3 or any(map(str.isdigit, word)) else word
        for word in title_words(title)
    ]
    runs = (words[start : start + length] for length in (1, 2, 3) for start in range(len(words) - length + 1))
    return [" ".join(run) for run in runs if all(run)]
