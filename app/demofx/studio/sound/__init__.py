"""Sound from files and inputs, with no GL. `track.Track` and `capture.Capture` are the ways in."""
