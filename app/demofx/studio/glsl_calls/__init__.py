"""Calls GLSL functions from Python, for `demofx.testing.glsl`."""
