"""The texture behind each of a shader's channels, and the sampler that it is read with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.core.effect.effect import Environment
from demofx.core.gl.buffers import FLOATS, PingPong
from demofx.core.paths import NOTHING
from demofx.core.sizes import covering_part
from demofx.studio.importers.passes.inputs import Keyboard, isf_sound, shadertoy_sound
from demofx.studio.importers.passes.samplers import (
    CUBE,
    LINEAR,
    NEAREST,
    TILED,
    VOLUME,
    Sampling,
    new_sampler,
)
from demofx.studio.importers.passes.steps import (
    AUDIO,
    KEYBOARD,
    KEYBOARD_AND_RELEASES,
    Channel,
    Feed,
    Files,
    IsfAudio,
    Parameter,
)

Texture = moderngl.Texture | moderngl.TextureCube | moderngl.Texture3D
AnyTexture = TypeVar("AnyTexture", bound=Texture)

_BLACK = np.zeros((1, 1, 1), np.uint8)  # what WebGL reads where there is no texture
_LARGEST_FACE = 1024  # pixels, of a cube map that is made from a panorama


def size_of(channel: Channel, texture: Texture) -> tuple[int, int, int]:
    if channel.feed == NOTHING:
        return 0, 0, 0
    width, height, depth = (*texture.size, 1)[:3]
    return width, height, depth


class Channels:
    """A texture is made again only when its `version` changes: any value that stands for its contents."""

    def __init__(
        self,
        env: Environment,
        keyboard: Keyboard,
        solids: Mapping[str, NDArray[Any]],
        videos: frozenset[str],
    ) -> None:
        """`solids` are the texels of cube maps and volumes. Flat files and stand-ins are among its tables."""
        self._env, self._gpu, self._keyboard = env, env.gpu, keyboard
        self._tables, self._solids, self._videos = env.resources.tables, solids, videos
        self._made: dict[Channel, tuple[object, Texture]] = {}  # each with its version
        self._owned: dict[Channel, Texture] = {}  # cube maps and volumes, which a BufferPool cannot keep
        self._samplers: dict[Sampling, moderngl.Sampler] = {}

    def _was_loaded(self, feed: Feed) -> bool:
        return isinstance(feed, Files) or feed in self._tables or feed in self._solids

    def _sampling(self, channel: Channel) -> Sampling:
        if channel.sampling:
            return channel.sampling
        if isinstance(channel.feed, Parameter) or self._was_loaded(channel.feed):
            return TILED
        return NEAREST if channel.feed in (KEYBOARD, KEYBOARD_AND_RELEASES) else LINEAR

    def texture(self, channel: Channel, buffers: Mapping[str, PingPong], span: range) -> Texture:
        """`span` is the time from the frame before to this one."""
        feed = channel.feed
        frame = self._env.image(feed.name) if isinstance(feed, Parameter) else None
        is_still = feed == NOTHING or (self._was_loaded(feed) and feed not in self._videos)
        version: object = None if is_still else object()  # always the same, or never
        if frame:
            version = frame, channel.fills_picture and self._env.conditions.size
        if channel not in self._made or self._made[channel][0] != version:
            texture = self._make(channel, buffers, span)
            comes_with_mipmaps = frame and texture is frame.texture
            if self._sampling(channel).needs_mipmaps and not comes_with_mipmaps:
                texture.build_mipmaps()
                texture.filter = LINEAR[:2]  # for passes that read it without a sampler
            self._made[channel] = version, texture
        return self._made[channel][1]

    @contextmanager
    def bound(self, textures: list[tuple[Channel, Texture]]) -> Iterator[None]:
        """Binds textures to the units from 0 on.

        Sampler objects let two channels read one texture in different ways.
        """
        for unit, (channel, texture) in enumerate(textures):
            texture.use(unit)
            self._sampler(self._sampling(channel)).use(unit)
        try:
            yield
        finally:
            self._gpu.ctx.clear_samplers(0, len(textures))

    def release(self) -> None:
        for owned in (*self._owned.values(), *self._samplers.values()):
            owned.release()

    def _sampler(self, sampling: Sampling) -> moderngl.Sampler:
        if sampling not in self._samplers:
            self._samplers[sampling] = new_sampler(self._gpu.ctx, sampling)
        return self._samplers[sampling]

    def _make(self, channel: Channel, buffers: Mapping[str, PingPong], span: range) -> Texture:
        solid = self._solids.get(name_of(channel.feed)) if self._was_loaded(channel.feed) else None
        if channel.type == VOLUME:
            return self._volume(channel, _BLACK[None] if solid is None else solid)
        if solid is not None:
            return self._cube(channel, solid[:, ::-1] if channel.upside_down else solid)
        texture = self._flat(channel, buffers, span)
        if channel.type == CUBE:
            return self._cube(channel, self._faces_of(texture))
        return self._shaped(channel, texture)

    def _flat(self, channel: Channel, buffers: Mapping[str, PingPong], span: range) -> moderngl.Texture:
        feed, gpu, features = channel.feed, self._gpu, self._env.audio
        if isinstance(feed, Parameter):
            return self._env.image(feed.name).texture
        if isinstance(feed, Files):
            return self._tables[name_of(feed)]
        if isinstance(feed, IsfAudio):
            return gpu.texture(name_of(feed), isf_sound(features, feed))
        if feed == AUDIO:
            return gpu.texture(feed, shadertoy_sound(features))
        if feed in (KEYBOARD, KEYBOARD_AND_RELEASES):
            return gpu.texture(feed, self._keyboard.texels(span)[: 3 if feed == KEYBOARD else 4])
        if feed == NOTHING:
            return gpu.texture(feed, _BLACK)
        assert isinstance(feed, str)
        if feed in self._videos:
            return self._stand_in_video(feed, span.stop)
        return self._tables.get(feed) or buffers[feed].texture

    def _stand_in_video(self, keyword: str, time: int) -> moderngl.Texture:
        gpu, still = self._gpu, self._tables[keyword]
        frame = gpu.target(f"{keyword} frame", still.size, dtype="f1")
        gpu.shader("user/stand_in_video.frag")(frame, backdrop=still, seconds=time / SECOND)
        return frame.texture

    def _shaped(self, channel: Channel, texture: moderngl.Texture) -> moderngl.Texture:
        """Turned over, or cropped to the picture, if the channel asks for that."""
        conditions, name = self._env.conditions, name_of(channel.feed)
        dtype = texture.dtype if texture.dtype in FLOATS else "nu2"
        if channel.upside_down and (isinstance(channel.feed, Parameter) or channel.feed in self._tables):
            target, shown = self._gpu.target(f"flipped {name}", texture.size, dtype=dtype), (1.0, -1.0)
        elif channel.fills_picture and texture.size != conditions.size:
            target = self._gpu.target(f"covering {name}", conditions.size, dtype=dtype)
            shown = covering_part(texture.size, conditions.aspect)
        else:
            return texture
        self._gpu.shader("user/cover.frag")(target, source=texture, shown=shown)
        return target.texture

    def _faces_of(self, panorama: moderngl.Texture) -> NDArray[np.uint8]:
        """The six faces of a panorama's cube map.

        They go by way of memory, since moderngl cannot draw into one.
        """
        side = min(max(panorama.width // 4, 1), _LARGEST_FACE)
        target = self._gpu.target("cube face", (side, side), dtype="f1")
        faces = np.empty((6, side, side, 4), np.uint8)
        for index, face in enumerate(faces):
            self._gpu.shader("user/cube_face.frag")(target, panorama=panorama, face=index)
            target.texture.read_into(face)
        return faces

    def _cube(self, channel: Channel, faces: NDArray[np.uint8]) -> Texture:
        side = faces.shape[1]
        return self._keep(channel, self._gpu.ctx.texture_cube((side, side), 4, faces.tobytes()))

    def _volume(self, channel: Channel, texels: NDArray[Any]) -> Texture:
        depth, height, width, channels = texels.shape
        dtype = f"f{texels.itemsize}"  # moderngl's f1 is bytes that read as 0 to 1
        return self._keep(
            channel, self._gpu.ctx.texture3d((width, height, depth), channels, texels.tobytes(), dtype=dtype)
        )

    def _keep(self, channel: Channel, texture: AnyTexture) -> AnyTexture:
        if channel in self._owned:
            self._owned[channel].release()
        self._owned[channel] = texture
        return texture


def name_of(feed: Feed) -> str:
    """A feed's name, as the panel's list of buffers shows it."""
    if isinstance(feed, Parameter):
        return feed.name
    if isinstance(feed, Files):
        return " ".join(map(str, feed.paths))
    if isinstance(feed, IsfAudio):
        return f"{'spectrum' if feed.is_spectrum else 'wave'} {feed.width}"
    return str(feed)
