"""OpenGL plumbing on top of moderngl: shader files, passes, buffers and contexts. It knows no effect."""
