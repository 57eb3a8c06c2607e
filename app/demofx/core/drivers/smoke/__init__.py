"""A wind map displaces an image into itself."""
