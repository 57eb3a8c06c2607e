"""Threads and processes, so that the picture never waits."""
