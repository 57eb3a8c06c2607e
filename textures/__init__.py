"""Built-in images and cloud maps, made by scripts/make_textures.py."""
