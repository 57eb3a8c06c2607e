"""Images, videos, cameras, text and SVG, as pictures for effects. `media.open_clip` is the way in."""
