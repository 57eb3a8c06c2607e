"""The windows and the monitors. No other package uses glfw."""

import imgui_bundle  # noqa: F401  # it brings a GLFW, which the glfw package must then use
