"""Users' ISF and Shadertoy files, as effects like any other."""
