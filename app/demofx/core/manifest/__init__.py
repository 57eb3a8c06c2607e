"""Reads an effect's folder: its manifest, effect.toml, and the shaders beside it. Start at reader.py."""
