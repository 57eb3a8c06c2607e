"""Chooses scenes to suit music, and when and how each comes on. It has no clock and no GL."""
