"""Images and videos as pixels, with no GL. `media.open_clip` is the way in."""
