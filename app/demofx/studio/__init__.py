"""All that stands on the core: shows, sound, other shader formats, media, export and the window."""
