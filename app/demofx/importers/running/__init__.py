"""Runs a `UserShader` on the GPU, whatever format it was read from."""
