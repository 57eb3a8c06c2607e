"""Each HD look has a reaction to sound: formulas that `react` scales, and that change nothing in silence.

Whatever changes the brightness of the whole picture follows `kick`, which comes at most three times a second.
"""

from demofx.core.params import Number

REACT = Number("react", 1.0, "How strongly it moves to sound; 0 not at all", 0, 3)
