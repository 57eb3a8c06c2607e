"""Presets and takes, and writing files so that nothing is lost."""
