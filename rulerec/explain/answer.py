"""What the answers about items share."""

from dataclasses import dataclass

from pandas.api.extensions import ExtensionArray

from rulerec.core.arrays import Id, Ints
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings


@dataclass(frozen=True, eq=False, repr=False)
class AboutItem:
    """Whom an answer is for, and the position of the item that it is about."""

    profile: Profile
    item: int

    @property
    def item_id(self) -> Id:
        """The item's id."""
        return self.profile.ratings.item_ids[self.item]

    @property
    def title(self) -> str:
        """The item's title."""
        return self.profile.ratings.titles[self.item]

    @property
    def label(self) -> str:
        """The title as pages and sentences show it."""
        return self.profile.ratings.labels[self.item]


def item_columns(ratings: Ratings, items: Ints) -> dict[str, ExtensionArray]:
    """The columns item_id and title, with which a table of the items at these positions starts."""
    return {"item_id": ratings.item_column[items], "title": ratings.items["title"].array[items]}
