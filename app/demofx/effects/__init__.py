"""The built-in effects, a folder each, and what an effect is."""
