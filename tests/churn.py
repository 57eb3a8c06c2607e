"""Reloads, resizes and switches a real window for test_main_window.py, and prints what it holds."""

import ctypes
import gc
import json
from contextlib import ExitStack
from pathlib import Path

import glfw

from demofx.core.paths import SHADERS
from demofx.studio.live.app import App, WindowOptions
from demofx.studio.live.performing.opener import opening_of
from demofx.studio.opening.overrides import load

SCENES = [
    load("marble", params={"texture": "clouds"}),
    load("tunnel", params={"texture": "trails"}),
    load("smoke"),
    load("trails", classic=True),
    load(str(SHADERS / "user/starter.fs")),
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
    app, measured = (
        App(
            ["trails"],
            WindowOptions(auto_scale=False),
            {"size": (96, 64)},
            cleanup,
        ),
        [],
    )
    app.session.paused = True
    for turn in range(210):
        app.session.open([opening_of(SCENES[turn % 5], {})])
        app._redraw()
        app.session.step()
        app.display.window.size = 64 + turn % 10 * 8, 64
        app.turn()
        app.session.renderer.reload(app.session.renderer.files)
        app.turn()
        if turn in (19, 209):
            measured.append(holdings(app))
print(json.dumps(measured))
