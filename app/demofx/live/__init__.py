"""The window and all that is live: the panel, reload, OSC and recording."""

# imgui-bundle brings its own GLFW. Loaded first, it is the one that the glfw package uses too.
import imgui_bundle  # noqa: F401
