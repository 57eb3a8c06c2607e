"""The Python of each built-in effect: its tables, its camera and the order of its passes.

Each effect has two drivers: hd.py for effect.toml, and classic.py for classic.toml, the published algorithm.
"""

import warnings

# Python would print this as it first compiles pyrr, whose docstrings have drawings in them.
warnings.filterwarnings("ignore", ".*invalid escape sequence", module=".*pyrr")
