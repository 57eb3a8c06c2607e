"""OpenGL plumbing: contexts, shader files, passes and targets. It knows no effect."""
