"""The words that fit a data set: customers bought, baskets hold, viewers liked."""

from dataclasses import dataclass, replace
from typing import Literal

Who = Literal["users", "viewers", "customers", "baskets"]


@dataclass(frozen=True)
class Words:
    """What to call the parts of a data set in a sentence. Each field's comment shows it in use."""

    user: str  # one customer
    users: str  # 20 customers
    item: str  # one product
    items: str  # 20 products
    liked: str  # 20 customers bought it; 20 baskets hold it
    one_liked: str  # one customer bought it; one basket holds it
    to_like: str  # did not buy it; does not hold it
    like: str  # one purchase
    likes: str  # 20 purchases
    who: str  # customers who bought it; baskets that hold it

    @property
    def are_people(self) -> bool:
        """Whether the users are people, and not baskets or orders."""
        return self.who == "who"

    def count_users(self, count: int) -> str:
        """As in "1 customer" and "2,000 customers"."""
        return f"{count:,} {self.user if count == 1 else self.users}"

    def count_items(self, count: int) -> str:
        """As in "1 product" and "2,000 products"."""
        return f"{count:,} {self.item if count == 1 else self.items}"


_USERS = Words("user", "users", "item", "items", "liked", "liked", "like", "like", "likes", "who")
_BOUGHT = replace(
    _USERS, liked="bought", one_liked="bought", to_like="buy", like="purchase", likes="purchases"
)
_HELD = replace(
    _USERS, liked="hold", one_liked="holds", to_like="hold", like="item", likes="items", who="that"
)

WORDS: dict[Who, Words] = {
    "users": _USERS,
    "viewers": replace(_USERS, user="viewer", users="viewers", item="film", items="films"),
    "customers": replace(_BOUGHT, user="customer", users="customers", item="product", items="products"),
    "baskets": replace(_HELD, user="basket", users="baskets"),
}
