"""The panel's view of an effect's buffers and lookup tables."""

import moderngl
from imgui_bundle import ImVec2, imgui

from demofx.core.gl.buffer_pool import BufferPool
from demofx.core.gl.buffers import texture_of
from demofx.core.gl.shaders import Shaders
from demofx.core.sizes import fit
from demofx.studio.gl_tools import bytes_in
from demofx.studio.live.panel.widgets import picker
from demofx.studio.studio_renderer import StudioRenderer

_CHANNELS = ("rgb", "red", "green", "blue", "alpha")


def _usual_range(texture: moderngl.Texture, holds_bytes: bool) -> list[float]:
    if texture.dtype == "i4":
        return [-128, 512]
    if texture.dtype == "f4":
        return [0, 255] if holds_bytes else [-0.25, 1]
    return [0, 1]


class Inspector:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._gpu = BufferPool(Shaders(ctx))
        self._name = ""
        self._channel = 0
        self._range = [0.0, 1.0]

    def draw(self, renderer: StudioRenderer) -> None:
        buffers, has_canvas = renderer.buffers, bool(renderer.scene.definition.canvas)
        if not buffers:  # a shader that has not been drawn yet
            return
        names, width = list(buffers), imgui.get_content_region_avail().x
        imgui.set_next_item_width(0.62 * width)
        index = picker("##buffer", self._name, names)
        if index is not None or self._name not in buffers:
            self._name = names[index or 0]
            self._range = _usual_range(texture_of(buffers[self._name]), has_canvas)
        imgui.same_line()
        imgui.set_next_item_width(-1)
        if (index := picker("##channel", _CHANNELS[self._channel], _CHANNELS)) is not None:
            self._channel = index
        imgui.set_next_item_width(0.62 * width)
        self._range = imgui.drag_float2("black, white", self._range, 0.01, format="%.3g")[1]

        texture = texture_of(buffers[self._name])
        box = fit(texture.size, (round(width), round(width)))
        shown = box.width, max(box.height, 24)  # a one-row table would be a hairline
        view = self._gpu.target("view", shown, dtype="f1")
        self._gpu.shader("picture/inspect.frag", INTEGER=texture.dtype == "i4")(
            view,
            source=texture,
            range=tuple(self._range),
            channel=self._channel - 1,
            top_row_first=self._name == "output"
            or (has_canvas and "." not in self._name and self._name != "fitted"),
        )
        imgui.image(imgui.ImTextureRef(view.texture.glo), ImVec2(*shown))
        mebibytes = bytes_in(buffers[self._name]) / 2**20
        imgui.text_disabled(
            f"{texture.width} × {texture.height}, {texture.components} × {texture.dtype}, {mebibytes:.1f} MiB"
        )

    def release(self) -> None:
        self._gpu.release()
        self._gpu.shader.release()
