"""A show as plain data, with no GL: scenes, layers, keyframes, formulas and events."""
