"""A row for each rating, purchase or order line.

A column is judged by what nearly all of its cells are, and facts about an order come from all of its rows,
wherever they stand. So neither a sort nor one odd cell changes the reading.
"""
