"""Reloads, resizes and switches a real window for test_window.py, and prints what it holds."""

import ctypes
import gc
import json
from contextlib import ExitStack
from pathlib import Path

from demofx.live.app import App, Options  # before glfw, so that one GLFW library is loaded

import glfw  # isort: skip

from demofx.files import SHADERS
from demofx.scene import Scene

SCENES = [
    Scene("marble", params={"texture": "clouds"}),
    Scene("tunnel", params={"texture": "trails"}),
    Scene("smoke"),
    Scene("trails", classic=True),
    Scene(str(SHADERS / "user/starter.fs")),
]


def holdings(app):
    kinds = ("Texture", "Framebuffer", "Buffer", "VertexArray", "Program", "Shader")
    tests = [
        ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_uint)(glfw.get_proc_address(f"glIs{kind}")) for kind in kinds
    ]
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)
    return {
        "objects": sum(exists(name) for exists in tests for name in range(1, 20_000)),
        "memory": int(Path("/proc/self/statm").read_text().split()[1]),
        "error": app.display.ctx.error,
    }


with ExitStack() as cleanup:
    app, measured = App(Scene("trails", size=(96, 64)), Options(auto_scale=False), cleanup), []
    app.toggle_pause()
    for turn in range(210):
        app.attempt(app.session.open, SCENES[turn % 5])
        app.session.step()
        app.display.window.size = 64 + turn % 10 * 8, 64
        app.turn()
        app.session.reload(app.session.renderer.files)
        app.turn()
        if turn in (19, 209):
            measured.append(holdings(app))
print(json.dumps(measured))
