"""The player, the nodes that run a scene's effects, and the output pass."""
