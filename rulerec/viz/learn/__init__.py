"""The lessons' drawings: small pieces of HTML and SVG, which repaint at once."""
