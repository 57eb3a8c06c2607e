"""Time, parameters, events and scenes: plain data, with no GL."""
