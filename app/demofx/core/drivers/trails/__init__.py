"""Bézier waves on a canvas that blurs and flows."""
