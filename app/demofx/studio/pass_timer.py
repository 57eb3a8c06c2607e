"""Times each pass by a GPU query. It waits for every draw, so frames are slower while it is on."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import moderngl

from demofx.core.gl.passes import Draw


@dataclass
class Cost:
    draws: float = 0
    seconds: float = 0
    bytes_moved: float = 0


@dataclass
class PassTimer:
    query: moderngl.Query
    costs: dict[str, Cost] = field(default_factory=lambda: defaultdict(Cost))  # by name
    # By each texture that was drawn into, the cost of each shader that did so.
    costs_by_target: dict[object, dict[str, Cost]] = field(default_factory=dict)

    def timed(self, name: str, work: Callable[[], None]) -> Cost:
        self.query.ctx.finish()
        with self.query:
            work()
        cost = self.costs[name]
        cost.draws, cost.seconds = cost.draws + 1, cost.seconds + self.query.elapsed / 1e9
        return cost

    def time_draw(self, draw: Draw) -> None:
        file, framebuffer = draw.shader.source.fragment.file, draw.framebuffer
        self.timed(file.name, draw.render)
        for texture in framebuffer.color_attachments or [framebuffer.depth_attachment]:
            cost = self.costs_by_target.setdefault(texture, {}).setdefault(file.name, Cost())
            cost.draws, cost.seconds = cost.draws + 1, cost.seconds + self.query.elapsed / 1e9
