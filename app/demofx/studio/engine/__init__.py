"""Runs a show on the GPU: the player applies events, the mixer joins scenes, and a node runs each effect."""
