"""Reads an SVG, in a helper process. `programs.py` has the ways in, and `../svg.py` calls them."""
