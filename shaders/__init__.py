"""GLSL: a folder an effect, and lib/ for what they share."""
