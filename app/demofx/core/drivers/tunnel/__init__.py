"""A depth and an angle a pixel index a texture."""
