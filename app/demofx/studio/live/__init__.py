"""The window and all that is live: the panel, reload, OSC and recording."""
