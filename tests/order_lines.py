"""Made-up order lines."""

import numpy as np
import pandas as pd

from rulerec.data.times import DAY


def order_lines(seed, n_orders=700):
    """120 days of orders with favorites, guests, returns, and products that appear late."""
    rng = np.random.default_rng(seed)
    lines = []
    for order in range(n_orders):
        user, day = rng.integers(90), rng.integers(120)
        for item in {(user + rng.geometric(0.15)) % (40 + day // 20) for _ in range(4)}:
            quantity = rng.choice([-1, 1, 1, 1, 2, 3])
            lines.append(
                (f"u{user}" if user > 3 else None, f"i{item}", order, day * DAY, quantity, 1 + item % 7)
            )
    return pd.DataFrame(lines, columns=["user_id", "item_id", "order_id", "timestamp", "quantity", "price"])
