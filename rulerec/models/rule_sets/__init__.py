"""A rule set as pages, downloads and the command show it: whose, counted in what, and at which threshold."""
