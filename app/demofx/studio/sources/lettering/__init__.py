"""From words to pixels: fonts, shaping, lines, and the passes that draw them."""
