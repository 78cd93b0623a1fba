"""The table that each lesson opens with. All are constructed to show one thing."""

from rulerec.data.samples import load_sample
from rulerec.learn.grid import Grid

STARS = Grid.from_text("""
user,Alien,Brave,Coco,Dune,Elf,Fargo
User1,5,3,,4,,4
User2,3,1,2,,2,
User3,,5,5,4,,2
User4,4,,,4,4,
User5,,2,5,,1,4
""")

# Cheese ⇒ Wine tells you something; Tea ⇒ Bread is more confident and tells you nothing.
GROCERIES = Grid.from_baskets("""
Bread, Cheese, Wine
Bread, Cheese, Wine
Bread, Cheese, Tea, Wine
Bread, Cheese
Bread, Jam, Tea
Bread, Jam, Tea
Bread, Jam, Tea
Bread
Jam, Tea, Wine
Wine
""")

# At 30%, candidates meet all three fates.
BREAKFASTS = Grid.from_baskets("""
Bread, Cheese, Jam
Bread, Cheese, Jam
Bread, Cheese, Jam, Milk
Bread, Milk
Bread, Cheese, Milk
Bread, Milk, Tea
Cheese, Jam
Milk, Tea
""")

# The one strong pair, Nori and Wasabi, is rare.
RARE_PAIR = Grid.from_baskets("""
Bread, Milk, Tea
Bread, Eggs
Bread, Jam, Milk, Tea
Eggs, Milk, Nori, Tea
Bread, Eggs, Jam, Milk
Eggs, Jam, Milk
Bread, Milk, Tea
Jam, Tea, Wasabi
Bread, Eggs, Jam, Tea
Milk, Tea
Nori, Wasabi
Nori, Wasabi
""")

# Milk misses its own minimum, so the FIG loses Cocoa altogether, and the best rule for Jam.
GAP = Grid.from_baskets("""
Bread, Butter
Bread, Butter
Bread, Butter, Jam
Bread, Butter
Bread, Jam, Milk
Bread, Jam, Milk
Cocoa, Milk
Cocoa, Milk
Cocoa, Milk
Bread
""")
GAP_MINIMUMS = {"Bread": 4, "Butter": 4, "Cocoa": 2, "Jam": 2, "Milk": 6}
GAP_LIKES = ("Bread", "Butter", "Milk")


def _toy() -> Grid:
    """The toy sample, with films in place of Item1 to Item8."""
    toy = load_sample("toy")
    films = ["Alien", "Brave", "Coco", "Dune", "Elf", "Fargo", "Heat", "Jaws"]
    film_of = dict(zip(toy.item_ids, films, strict=True))
    values = {(row.user_id, film_of[row.item_id]): row.rating for row in toy.to_frame().itertuples()}
    return Grid.of(toy.user_ids.tolist(), films, values)


TOY = _toy()

# Elf is liked more widely, but everyone who likes Dune likes its sequel.
SEQUEL = Grid.from_text("""
user,Alien,Brave,Coco,Dune,Dune 2,Elf,Fargo
User1,1,1,0,1,,,0
User2,1,1,0,1,1,,
User3,1,1,,1,1,,0
User4,1,1,0,1,1,1,
User5,1,1,0,,,1,
User6,1,1,,0,,1,0
User7,1,1,0,,0,1,
User8,1,1,,,,1,0
User9,1,1,0,0,,,
""")

# Two tastes, and most of what people rate they like.
TWO_TASTES = Grid.from_text("""
user,Alien,Brave,Coco,Dune,Elf,Fargo,Heat,Jaws,Shrek,Up
User1,1,,,1,0,1,1,1,,
User2,1,,,1,,1,1,1,,0
User3,1,0,,1,,,1,1,,1
User4,1,,,1,,1,1,,1,
User5,1,,0,1,,1,,1,,
User6,,1,1,,1,,0,,1,1
User7,,1,1,,1,,,,1,1
User8,0,1,1,,,,,1,1,1
User9,,1,1,1,1,,,,1,
User10,,1,,0,1,,,,1,1
""")

# Figs ⇒ Olives has the highest lift, but only Chips ⇒ Salsa outlasts the correction, here and in `find_rules`.
PARTY = Grid.from_baskets("""
Chips, Milk, Salsa
Chips, Figs, Olives, Salsa
Chips, Rice, Salsa
Chips, Eggs, Milk, Salsa
Chips, Salsa
Chips, Eggs, Rice, Salsa
Figs, Milk, Olives
Eggs, Figs, Olives
Eggs, Milk
Milk, Rice
Rice
Milk
""")

# Candles and Soap meet only because big baskets hold a little of everything.
BIG_BASKETS = Grid.from_baskets("""
Bread, Candles, Eggs, Milk, Soap, Tea
Bread, Candles, Eggs, Milk, Soap
Bread, Candles, Milk, Soap, Tea
Candles, Eggs, Milk, Soap, Tea
Bread, Candles, Eggs, Tea
Bread, Eggs, Soap, Tea
Bread
Milk
Eggs
Tea
Bread
Milk
""")

# The three Rocky films have the same fans, so they are one taste. Amelie is the better guide.
SEQUELS = Grid.from_baskets("""
Amelie, Rocky, Rocky 2, Rocky 3
Creed, Rocky, Rocky 2, Rocky 3
Creed, Rocky, Rocky 2, Rocky 3
Creed, Rocky, Rocky 2, Rocky 3
Rocky, Rocky 2, Rocky 3
Rocky, Rocky 2, Rocky 3
Amelie, Chocolat
Amelie, Chocolat
Amelie, Chocolat
Amelie, Chocolat
""")
