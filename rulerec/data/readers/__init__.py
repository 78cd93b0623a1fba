"""The reader, in three steps that each run once.

1. Source to table: `sources` picks the table, and `text`, `excel` and `records` open it as a `Table`.
2. Table to reading: `shapes` finds where the table starts, and asks `long`, `baskets`, `matrix` and
   `attributes` whether they fit. If not exactly one does, it raises a question.
3. Reading to rows: the shape that fits makes `Entries`, and accounts for every line and column.
"""
