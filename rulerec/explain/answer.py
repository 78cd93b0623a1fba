"""What all answers about one item share."""

from dataclasses import dataclass

from rulerec.core.arrays import Id
from rulerec.data.ratings import Profile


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
