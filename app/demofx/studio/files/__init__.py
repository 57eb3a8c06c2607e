"""Presets, shows, takes and playlists, and writing files so that nothing is lost."""
