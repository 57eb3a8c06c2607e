"""The core: all that it takes to run one effect's folder in a window, or to draw a still of it.

It imports nothing else of demofx, and its imports are relative, so that a copy of this folder works anywhere.
Start reading at host.py.
"""
