"""The reader. `opened.Opened` runs its four steps.

1. Open. `files` turns a source into a `Table`, and picks among its files and sheets.
2. Propose. `grids.shapes` finds the table's `Body` and shape. That shape's `propose` fills in a `Reading`: a role
   for each column, and how numbers, dates and statuses are written. Where it is unsure, it raises a question.
3. Confirm. A `Proposal` holds the reading that the likeliest answers give, and the questions. The app shows it.
   The library raises the first question, if there is one.
4. Apply. The shape's `apply` follows the reading to `Entries`, and accounts for every line. It asks nothing.

`long` is the shape with a row for each rating or order line. `grids` has those with many entries to a line.
"""
