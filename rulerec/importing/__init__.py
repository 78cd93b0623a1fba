"""The reader, in three steps that each run once. `build` runs them.

1. Source to table. `sources` opens files as a `Table`, through `text`, `excel`, `records` and `movielens`.
   Text and sheets become a `delimited.TextTable`, and the rest a `table.FrameTable`.
   `parts` picks among files and sheets, and `joins` makes one table of several.
2. Table to reading. `shapes` finds where the table starts, and asks `long`, `baskets`, `matrix` and
   `attributes` whether a `Sample` of its rows fits them. Unless exactly one is evident, it raises a question.
3. Reading to rows. That shape makes `Entries`, and accounts for every line and column. A long table's
   columns are found in `roles`, and parsed in `people`, `outcomes`, `values`, `prices` and `times`.
   `odd_ids` checks the ids, and `items` adds the titles.
"""
