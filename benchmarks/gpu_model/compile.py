"""Compiles the programs on stdin with the driver that is loaded, and prints its figures for each."""

import ctypes
import json
import os
import re
import sys

os.environ["AMD_DEBUG"] = "ps,asm"  # its statistics do not count instructions, so its assembly is read

from demofx.core.gl.context import create_headless

DEBUG_OUTPUT, SYNCHRONOUS, ANY = 0x92E0, 0x8242, 0x1100
_SLOW = r"v_(?:rcp|rsq|sqrt|exp|log|sin|cos|mul_lo|mul_hi)"  # four slots each


def _amds(text: str) -> dict[str, int]:
    def count(start: str, code: str) -> int:
        return len(re.findall(rf"^\s*{start}", code, re.MULTILINE))

    code = max(re.findall(r"Disassembly Begin(.*?)Disassembly End", text, re.DOTALL), key=len)
    registers, lanes = re.findall(r"VGPRS: (\d+) Code.*\(PS, W(\d+)", text)[-1]
    slots = count("v_", code) + 3 * count(_SLOW, code)
    return {"slots": slots, "reads": count("image_", code), "registers": int(registers), "lanes": int(lanes)}


def statistics(text: str) -> dict[str, int]:
    """Of the fragment shader. `slots` are the arithmetic unit's, and `lanes` the pixels that run in step."""
    if "Disassembly Begin" in text:
        return _amds(text)
    if intels := re.findall(r"FS SIMD(8|16) shader: (\d+) inst", text):
        lanes, slots = max(intels, key=lambda one: int(one[0]))
        return {"slots": int(slots), "lanes": int(lanes)}
    if apples := re.findall(r"FS shader: (\d+) instrs.*?(\d+) gprs.*?(\d+) threads", text):
        return dict(zip(("slots", "registers", "threads"), map(int, apples[-1]), strict=True), lanes=32)
    return {"slots": int(re.findall(r"type: 4.*inst: (\d+)", text)[-1]), "lanes": 32}  # nouveau's


def main() -> None:
    ctx, gl, said, found = create_headless(), ctypes.CDLL("libGL.so.1"), list[str](), []

    @ctypes.CFUNCTYPE(None, *[ctypes.c_uint] * 5, ctypes.c_char_p, ctypes.c_void_p)  # type: ignore[untyped-decorator]
    def note(*arguments: bytes) -> None:
        said.append(arguments[5].decode(errors="replace"))

    gl.glEnable(DEBUG_OUTPUT)
    gl.glEnable(SYNCHRONOUS)
    gl.glDebugMessageControl(ANY, ANY, ANY, 0, None, 1)
    gl.glDebugMessageCallback(note, None)
    ctx.framebuffer(ctx.texture((8, 8), 4, dtype="f2")).use()
    for number, (vertex, fragment) in enumerate(json.load(sys.stdin)):
        said.clear()
        # A driver says nothing of a shader that it has seen, so each gets a constant of its own.
        marked = fragment.replace(
            "void main() {", f"void main() {{ if (gl_FragCoord.x < -{number}.5) discard;"
        )
        ctx.vertex_array(ctx.program(vertex_shader=vertex, fragment_shader=marked), []).render(vertices=3)
        ctx.finish()
        found.append(statistics("\n".join(said)))
    print(json.dumps(found), flush=True)
    gl.glDebugMessageCallback(None, None)


if __name__ == "__main__":
    main()
