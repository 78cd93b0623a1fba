"""From ratings to baskets."""
