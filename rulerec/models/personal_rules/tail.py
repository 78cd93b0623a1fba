"""Small ridge regressions for the long tail: each rarer item on the few items that go with it most.

One regression of all items on all others grows with the cube of their number. These grow in step with it.
"""

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.jit import kernel, unsigned
from rulerec.core.parallel import in_threads, n_threads
from rulerec.models.ridge import Matrix

_ITEMS_AT_ONCE = 32_768  # their products take 140 MB
_ITEMS_PER_JOB = 256


def find_companions(
    likes: sparse.csr_array, fans: sparse.csr_array, items: Ints, min_count: int, most: int
) -> tuple[Ints, Ints]:
    """For each of the items, a row of the others that go with it most, by cosine; and how many like both.

    `likes` is users × items and `fans` its transpose. Rows that run out of pairs with `min_count` end in -1.
    """
    companions = np.full((len(items), most), -1, np.int32)
    counts = np.zeros(companions.shape, np.int32)
    fan_counts = np.diff(fans.indptr).astype(np.float64)
    matrices = likes.indptr, likes.indices, fans.indptr, fans.indices

    def fill(some: slice) -> None:
        _fill_companions(*matrices, fan_counts, items[some], min_count, companions[some], counts[some])

    in_threads(fill, _slices(len(items), _ITEMS_PER_JOB), likes.nnz)
    return companions, counts


def regress(
    inputs: sparse.csr_array,
    items: Ints,
    companions: Ints,
    penalties: Floats,
    head: Ints,
    head_products: Matrix,
) -> Matrix:
    """The weight of each companion in predicting its item's column of `inputs`, which is users × items.

    Each row of `penalties` has one for every item, and gives a table of weights. `head_products` is the Gram matrix
    of the columns `head`, which spares multiplying the longest columns again.
    """
    columns = inputs.T.tocsr()
    head_places = np.full(inputs.shape[1], -1, np.int32)
    head_places[head] = np.arange(len(head))
    weights = np.empty((len(penalties), *companions.shape), np.float32)
    for some in _slices(len(items), _ITEMS_AT_ONCE):
        members = np.column_stack([companions[some], items[some]]).astype(np.int32)
        products = _products(inputs, columns, members, head_places, head_products)
        for own, table in zip(penalties, weights, strict=True):
            table[some] = _solve(products, own[companions[some]])
    return weights


def _slices(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]


def _products(
    inputs: sparse.csr_array,
    columns: sparse.csr_array,
    members: Ints,
    head_places: Ints,
    head_products: Matrix,
) -> Matrix:
    """For each row of `members`, the Gram matrix of those items' columns. A member of -1 has zeros."""
    groups, slots = np.nonzero(members >= 0)
    memberships = sparse.csr_array(
        (slots, (members[groups, slots], groups)), (len(head_places), len(members))
    )
    products = np.zeros((*members.shape, members.shape[1]), np.float32)
    by_user, by_item, by_member = (
        (each.indptr, each.indices, each.data) for each in (inputs, columns, memberships)
    )
    n_shares = n_threads(inputs.nnz)

    def fill(share: int) -> None:
        _fill_products(
            by_user, by_item, by_member, members, head_places, head_products, share, n_shares, products
        )

    in_threads(fill, range(n_shares), inputs.nnz)
    return products


def _solve(products: Matrix, penalties: Floats) -> Matrix:
    """For each Gram matrix, the ridge weights of its other members in predicting the last."""
    weights = np.empty(penalties.shape, np.float32)
    diagonal = np.arange(penalties.shape[1])

    def solve(some: slice) -> None:
        systems = products[some, :-1, :-1].astype(np.float64)
        systems[:, diagonal, diagonal] += penalties[some]
        weights[some] = np.linalg.solve(systems, products[some, :-1, -1:])[..., 0]

    in_threads(solve, _slices(len(products), _ITEMS_PER_JOB), products.size)
    return weights


@kernel
def _fill_companions(
    like_starts: Ints,
    likes: Ints,
    fan_starts: Ints,
    fans: Ints,
    fan_counts: Floats,
    items: Ints,
    min_count: int,
    companions: Ints,
    counts: Ints,
) -> None:
    """Fill a row of `companions` and of `counts` for each of `items`, closest first, and ties by position.

    like_starts, likes   the items that each user likes
    fan_starts, fans     the users who like each item
    """
    width = companions.shape[1]
    together = np.zeros(len(fan_counts), np.int32)
    met = np.empty(len(fan_counts) + 1, np.int32)  # the items whose count is above 0
    closeness = np.empty(width)  # of the companions so far: in the order of their cosines
    for row, item in enumerate(items):
        # 1. Count what else the item's fans like.
        n_met = 0
        for fan_entry in range(fan_starts[item], fan_starts[item + 1]):
            fan = fans[fan_entry]
            for entry in range(like_starts[fan], like_starts[fan + 1]):
                other = unsigned(likes[unsigned(entry)])
                met[unsigned(n_met)] = other
                n_met += together[other] == 0
                together[other] += 1

        # 2. Insert each into the sorted row, if it is close enough, and clear its count.
        for slot in range(width):
            closeness[slot] = 0
        for place in range(n_met):
            candidate = met[place]
            count = together[candidate]
            together[candidate] = 0
            if count < min_count or candidate == item:
                continue
            own = float(count) * count / fan_counts[candidate]
            slot = width
            while slot > 0 and (
                own > closeness[slot - 1]
                or (own == closeness[slot - 1] and candidate < companions[row, slot - 1])
            ):
                slot -= 1
                if slot + 1 < width:
                    closeness[slot + 1] = closeness[slot]
                    companions[row, slot + 1] = companions[row, slot]
                    counts[row, slot + 1] = counts[row, slot]
            if slot < width:
                closeness[slot] = own
                companions[row, slot] = candidate
                counts[row, slot] = count


@kernel
def _fill_products(
    by_user: tuple[Ints, Ints, Matrix],
    by_item: tuple[Ints, Ints, Matrix],
    memberships: tuple[Ints, Ints, Ints],
    members: Ints,
    head_places: Ints,
    head_products: Matrix,
    share: int,
    n_shares: int,
    products: Matrix,
) -> None:
    """Set products[group, i, j] to the product of the columns members[group, i] and members[group, j].

    by_user, by_item   the matrix and its transpose, each as starts, positions and values
    memberships        for each item, the groups that it is a member of, and its slot in each
    head_places        each item's place in `head_products`, or -1
    share, n_shares    which part of the work to do. Where two parts meet, they write the same number.
    """
    user_starts, user_items, user_values = by_user
    item_starts, item_users, item_values = by_item
    group_starts, groups, slots = memberships
    width = members.shape[1]

    # 1. The products of two items of the head are known.
    for group in range(share, len(members), n_shares):
        for slot in range(width):
            left = members[group, slot]
            if left < 0 or head_places[left] < 0:
                continue
            for other_slot in range(width):
                right = members[group, other_slot]
                if right >= 0 and head_places[right] >= 0:
                    products[group, slot, other_slot] = head_products[head_places[left], head_places[right]]

    # 2. Any other item's products with all items are worked out once, and handed to all its groups.
    sums = np.zeros(len(head_places) + 1)  # the last stays 0, and is what a member of -1 reads
    for item in range(share, len(head_places), n_shares):
        if head_places[item] >= 0 or group_starts[item] == group_starts[item + 1]:
            continue
        # Only the sums that will be read need clearing.
        for membership in range(group_starts[item], group_starts[item + 1]):
            for other_slot in range(width):
                sums[members[groups[membership], other_slot]] = 0
        for own in range(item_starts[item], item_starts[item + 1]):
            user = item_users[own]
            value = np.float64(item_values[own])
            for entry in range(user_starts[user], user_starts[user + 1]):
                sums[unsigned(user_items[unsigned(entry)])] += value * user_values[unsigned(entry)]
        for membership in range(group_starts[item], group_starts[item + 1]):
            group = groups[membership]
            slot = slots[membership]
            for other_slot in range(width):
                product = sums[members[group, other_slot]]
                products[group, slot, other_slot] = product
                products[group, other_slot, slot] = product
