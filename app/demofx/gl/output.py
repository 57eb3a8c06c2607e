"""From the frame that an effect drew to the size and form that was asked for."""

import moderngl

from demofx.gl.gpu import Gpu
from demofx.gl.passes import Destination
from demofx.gl.targets import Frame
from demofx.sizes import Size, fit


def fitted(gpu: Gpu, canvas: Frame, size: Size, transparent: bool) -> Frame:
    """A top-row-first canvas, as large as fits, with hard pixels."""
    output = gpu.frame("fitted", size)
    bar = 0x00FFFFFF if transparent else 0xFF000000
    box = fit(canvas.size, size)
    shrink = canvas.size[0] / box.width, canvas.size[1] / box.height
    gpu.shader("frame/fit.frag")(output, canvas=canvas, box=box, shrink=shrink, height=size[1], bar=bar)
    return output


def resampled(gpu: Gpu, frame: Frame, size: Size) -> Frame:
    if frame.size == size:
        return frame
    output = gpu.frame("resampled", size)
    footprint = tuple(max(have / want, 1) for have, want in zip(frame.size, size, strict=True))
    gpu.shader("frame/resample.frag")(output, frame=frame, footprint=footprint)
    return output


def unpack(gpu: Gpu, frame: Frame, destination: Destination) -> None:
    gpu.shader("frame/unpack.frag")(destination, frame=frame)


def present(gpu: Gpu, frame: Frame, screen: moderngl.Framebuffer) -> None:
    """Fills the screen's viewport. A smaller frame is enlarged by the sampler, which is cheapest."""
    size = screen.viewport[2:]
    if frame.size[1] >= size[1]:
        unpack(gpu, resampled(gpu, frame, size), screen)
    else:
        small = gpu.target("unpacked", frame.size)
        unpack(gpu, frame, small)
        gpu.shader("frame/stretch.frag")(screen, source=small)
