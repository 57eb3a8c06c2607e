"""Shadertoy projects in all their saved forms, and the one-file formats that are like them."""
