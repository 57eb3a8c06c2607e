"""Remote control: OSC and MIDI."""
