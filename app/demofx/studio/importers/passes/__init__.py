"""Runs the passes of an ISF file or a Shadertoy project, whose rules differ from those of a folder."""
