"""Built-in presets: a folder an effect."""
