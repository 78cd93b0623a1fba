"""Writes the synthetic shop sample from a fixed seed: python scripts/make_shop.py"""

from pathlib import Path

import numpy as np
import pandas as pd

SAMPLES = Path(__file__).parent.parent / "data" / "samples"
CUSTOMERS = 1200

# In each aisle, products get rarer from first to last.
AISLES = {
    "Staples": "Milk, Bread, Eggs, Bananas, Butter, Apples, Potatoes, Onions, Cheddar, Orange juice, Rice, Sugar",
    "Baby": "Diapers, Baby wipes, Infant formula, Baby shampoo, Fruit purée, Bottle brush, Bibs, Teething ring",
    "Baking": "Flour, Baking powder, Vanilla extract, Dark chocolate, Yeast, Icing sugar, Muffin cases, Sprinkles",
    "Barbecue": "Charcoal, Firelighters, Burger buns, Beef patties, Lager, Ketchup, Sausages, Corn on the cob",
    "Coffee & tea": "Coffee beans, Coffee filters, Oat milk, Biscotti, Earl Grey, Honey, Green tea, Descaler",
    "Fitness": "Protein powder, Shaker bottle, Rolled oats, Greek yogurt, Almonds, Peanut butter, Energy bars, Kale",
    "Italian": "Spaghetti, Tomato sauce, Parmesan, Olive oil, Mozzarella, Basil, Chianti, Pesto",
    "Asian": "Soy sauce, Noodles, Ginger, Tofu, Coconut milk, Curry paste, Sesame oil, Limes",
    "Pets": "Dog food, Dog treats, Cat food, Cat litter, Lint roller, Chew toy, Flea drops, Catnip",
    "Snacks": "Potato chips, Cola, Tortilla chips, Salsa, Frozen pizza, Ice cream, Popcorn, Gummy bears",
    "Household": "Toilet paper, Dish soap, Laundry detergent, Trash bags, Sponges, Toothpaste, Batteries, Candles",
}
# Each customer belongs to one segment, which favors these aisles.
SEGMENTS = [
    ("Baby", "Household"),
    ("Baking", "Coffee & tea"),
    ("Barbecue", "Snacks"),
    ("Fitness", "Asian"),
    ("Italian", "Coffee & tea"),
    ("Pets", "Household"),
    ("Snacks", "Italian"),
    ("Asian", "Baking"),
]
# Who buys the first mostly buys the second.
COMPANIONS = [
    ("Diapers", "Baby wipes"),
    ("Charcoal", "Firelighters"),
    ("Burger buns", "Beef patties"),
    ("Coffee beans", "Coffee filters"),
    ("Protein powder", "Shaker bottle"),
    ("Spaghetti", "Tomato sauce"),
    ("Mozzarella", "Basil"),
    ("Coconut milk", "Curry paste"),
    ("Dog food", "Dog treats"),
    ("Cat food", "Cat litter"),
    ("Tortilla chips", "Salsa"),
    ("Icing sugar", "Sprinkles"),
]
# Bought together by about 1.5% of the customers: under any one threshold that keeps the staples' rules few.
RARE_PAIRS = [
    ("Caviar", "Blinis"),
    ("Sushi mat", "Nori sheets"),
    ("Fondue set", "Gruyère"),
    ("Matcha", "Bamboo whisk"),
    ("Saffron", "Paella rice"),
]


def generate(seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    rng = np.random.default_rng(seed)
    shelves = [
        (name, aisle, place)
        for aisle, names in AISLES.items()
        for place, name in enumerate(names.split(", "))
    ]
    shelves += [(name, "Specialty", 0) for pair in RARE_PAIRS for name in pair]
    items = pd.DataFrame(shelves, columns=["title", "category", "place"])
    column = {title: index for index, title in enumerate(items["title"])}

    chances = np.empty((len(SEGMENTS), len(items)))
    for segment, (main, second) in enumerate(SEGMENTS):
        appeal = {"Staples": 0.55, "Specialty": 0.001, main: 0.6, second: 0.35}
        chances[segment] = items["category"].map(appeal).fillna(0.035) * 0.88 ** items["place"]
    activity = rng.uniform(0.6, 1.4, (CUSTOMERS, 1))
    bought = (
        rng.random((CUSTOMERS, len(items))) < chances[rng.integers(len(SEGMENTS), size=CUSTOMERS)] * activity
    )
    for first, second in COMPANIONS:
        follows = rng.random(CUSTOMERS) < 0.75
        bought[follows, column[second]] = bought[follows, column[first]]
    for first, second in RARE_PAIRS:
        fans = rng.random(CUSTOMERS) < 0.017
        bought[fans, column[first]] = True
        bought[fans & (rng.random(CUSTOMERS) < 0.85), column[second]] = True

    items.insert(0, "item_id", [f"P{number:03}" for number in range(1, len(items) + 1)])
    customers, products = np.nonzero(bought)
    purchases = pd.DataFrame({"user_id": customers + 1, "item_id": items["item_id"].to_numpy()[products]})
    return purchases, items.drop(columns="place")


if __name__ == "__main__":
    purchases, items = generate()
    purchases.to_csv(SAMPLES / "shop.csv", index=False)
    items.to_csv(SAMPLES / "shop_items.csv", index=False)
