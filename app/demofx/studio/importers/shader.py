"""What ISF, Shadertoy and the other sRGB formats are read into, and the look that runs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from demofx.core.effect.definition import Definition
from demofx.core.effect.loading import Assets
from demofx.core.effect.params import Param, Values
from demofx.core.errors import warn_once
from demofx.core.gl.source import Source, load_source
from demofx.studio.engine.loader import SceneRequest
from demofx.studio.importers.glsl.dialect import safe_name
from demofx.studio.importers.host_uniforms import HOST_UNIFORMS
from demofx.studio.importers.media_files import read_faces, read_image, read_volume
from demofx.studio.importers.passes.runner import Runner, keywords_held
from demofx.studio.importers.passes.samplers import VOLUME
from demofx.studio.importers.passes.steps import Channel, Files, Step, StepList
from demofx.studio.importers.stand_ins import STAND_INS
from demofx.studio.show.scene import is_same


def sources_of(step: Step, as_srgb: bool = False) -> tuple[Source, Source]:
    """A reader leaves out the #version and the entry point, since that depends on the step's target."""
    version = load_source("user/version.glsl")
    entry = load_source(f"user/to_{'buffer' if step.target else 'srgb' if as_srgb else 'picture'}.glsl")
    return version + step.vertex.source, version + entry + step.fragment.source


def _read_still(channel: Channel, longest_side: int) -> NDArray[Any] | None:
    feed = channel.feed
    if not isinstance(feed, Files):
        return STAND_INS[feed].make() if isinstance(feed, str) and feed in STAND_INS else None
    if channel.type == VOLUME:
        return read_volume(feed.paths[0])
    return read_faces(feed.paths, longest_side) if feed.paths[1:] else read_image(feed.paths[0], longest_side)


@dataclass(frozen=True)
class UserShader:
    path: Path
    summary: str
    params: tuple[Param, ...]
    steps: tuple[Step, ...]
    files: frozenset[Path]  # the code was read from these
    ignores_alpha: bool = False
    pixel_points: frozenset[str] = frozenset()  # points that it takes in pixels
    notices: tuple[str, ...] = ()
    unset: tuple[str, ...] = ()  # image parameters that the file says nothing of
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # what is missing, by the parameter it was for

    def definition(self, effect: str) -> Definition:
        return Definition(
            self.params,
            effect=effect,
            summary=self.summary,
            load=self._load,
            load_key=partial(keywords_held, self.params),
            files=self.files,
            keeps_orphans=True,
        )

    def _load(self, request: SceneRequest) -> Assets:
        passes = StepList(
            self.path,
            self.steps,
            ignores_alpha=self.ignores_alpha,
            sources=sources_of,
            glsl_name=safe_name,
            host_uniforms={name: uniform.value for name, uniform in HOST_UNIFORMS.items()},
            pixel_points=self.pixel_points,
            read_still=_read_still,
            videos=frozenset(keyword for keyword, stand_in in STAND_INS.items() if stand_in.is_video),
        )
        assets = Runner.load(passes, request)
        self._give_notices(request.values)
        return assets

    def _give_notices(self, values: Values) -> None:
        """Warns of what was left out, and of the channels that the user has not filled either."""
        chosen = {param.name for param in self.params if not is_same(values.get(param.name), param.default)}
        for notice in self.notices:
            warn_once(f"{self.path}: {notice}")
        if unset := [name for name in self.unset if name not in chosen]:
            said = "is unset and shows" if len(unset) == 1 else "are unset and show"
            advice = f"choose with --set {unset[0]}=noise, or a file"
            warn_once(f"{self.path}: {', '.join(unset)} {said} the landscape; {advice}")
        if missing := dict.fromkeys(what for name, what in self.stand_ins.items() if name not in chosen):
            warn_once(f"{self.path}: stand-ins take the place of missing media: {', '.join(missing)}")
