"""Tables, rules, graphs and models, as files that other programs read."""
