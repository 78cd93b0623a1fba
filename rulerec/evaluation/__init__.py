"""How good a recommender is, measured on ratings that it has not seen."""
