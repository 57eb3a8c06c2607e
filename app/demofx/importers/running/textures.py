"""The texture behind each of a shader's channels, and the sampler that it is read with."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import moderngl
import numpy as np
from numpy.typing import NDArray

from demofx.core.clock import SECOND
from demofx.core.patience import meanwhile
from demofx.effects.effect import Environment
from demofx.gl.context import longest_side
from demofx.gl.targets import PingPong, upload
from demofx.importers.glsl.samplers import CUBE, VOLUME
from demofx.importers.running.inputs import Keyboard
from demofx.importers.running.media_files import read_faces, read_image, read_volume
from demofx.importers.running.samplers import new_sampler
from demofx.importers.running.sound_textures import isf_sound, shadertoy_sound
from demofx.importers.shader import (
    AUDIO,
    KEYBOARD,
    KEYBOARD_AND_RELEASES,
    LINEAR,
    NEAREST,
    NOTHING,
    TILED,
    Channel,
    Feed,
    Files,
    IsfAudio,
    Parameter,
    Sampling,
)
from demofx.importers.stand_ins import STAND_INS

Texture = moderngl.Texture | moderngl.TextureCube | moderngl.Texture3D
AnyTexture = TypeVar("AnyTexture", bound=Texture)

_BLACK = np.zeros((1, 1, 1), np.uint8)  # what WebGL reads where there is no texture
_LARGEST_FACE = 1024  # pixels, of a cube map that is made from a panorama


def size_of(channel: Channel, texture: Texture) -> tuple[int, int, int]:
    if channel.feed == NOTHING:
        return 0, 0, 0
    width, height, depth = (*texture.size, 1)[:3]
    return width, height, depth


def _usual_sampling(feed: Feed) -> Sampling:
    if isinstance(feed, Parameter | Files) or feed in STAND_INS:
        return TILED
    return NEAREST if feed in (KEYBOARD, KEYBOARD_AND_RELEASES) else LINEAR


def _is_still(feed: Feed) -> bool:
    return isinstance(feed, Files) or feed == NOTHING or (feed in STAND_INS and not STAND_INS[feed].is_video)


class Textures:
    """A texture is made again only when its `version` changes: any value that stands for its contents."""

    def __init__(self, env: Environment, keyboard: Keyboard) -> None:
        self._env, self._gpu, self._keyboard = env, env.gpu, keyboard
        self._made: dict[Channel, tuple[object, Texture]] = {}  # each with its version
        # Cube maps and volumes, which a Gpu cannot keep, and files, which a failed reload must leave alone.
        self._owned: dict[Channel, Texture] = {}
        self._samplers: dict[Sampling, moderngl.Sampler] = {}

    def get(self, channel: Channel, buffers: Mapping[str, PingPong], span: range) -> Texture:
        """`span` is the time from the frame before to this one."""
        feed = channel.feed
        picture = self._env.image(feed.name) if isinstance(feed, Parameter) else None
        version: object = None if _is_still(feed) else object()  # always the same, or never
        if picture:
            version = picture, channel.fills_picture and self._env.conditions.size
        if channel not in self._made or self._made[channel][0] != version:
            texture = self._make(channel, buffers, span)
            comes_with_mipmaps = picture and texture is picture.texture
            if (channel.sampling or _usual_sampling(feed)).needs_mipmaps and not comes_with_mipmaps:
                texture.build_mipmaps()
                texture.filter = LINEAR[:2]  # for passes that read it without a sampler
            self._made[channel] = version, texture
        return self._made[channel][1]

    @contextmanager
    def bound(self, textures: list[tuple[Channel, Texture]]) -> Iterator[None]:
        """To the units from 0 on. Sampler objects let two channels read one texture in different ways."""
        for unit, (channel, texture) in enumerate(textures):
            texture.use(unit)
            self._sampler(channel.sampling or _usual_sampling(channel.feed)).use(unit)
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
        feed = channel.feed
        if channel.type == VOLUME:
            if isinstance(feed, Files):
                return self._volume(channel, read_volume(feed.paths[0]))
            return self._volume(channel, STAND_INS[feed].make() if feed in STAND_INS else _BLACK[None])
        if isinstance(feed, Files) and len(feed.paths) == 6:
            faces = meanwhile(partial(read_faces, feed.paths, longest_side(self._gpu.ctx)))
            return self._cube(channel, faces[:, ::-1] if channel.upside_down else faces)
        texture = self._flat(channel, buffers, span)
        if channel.type == CUBE:
            return self._cube(channel, self._faces_of(texture))
        return self._shaped(channel, texture)

    def _flat(self, channel: Channel, buffers: Mapping[str, PingPong], span: range) -> moderngl.Texture:
        feed, gpu, hearing = channel.feed, self._gpu, self._env.conditions.hearing
        if isinstance(feed, Parameter):
            return self._env.image(feed.name).texture
        if isinstance(feed, Files):
            pixels = meanwhile(partial(read_image, feed.paths[0], longest_side(gpu.ctx)))
            return self._keep(channel, upload(gpu.ctx, pixels[::-1], repeats=False))
        if isinstance(feed, IsfAudio):
            return gpu.texture(_name_of(feed), isf_sound(hearing, feed))
        if feed == AUDIO:
            return gpu.texture(feed, shadertoy_sound(hearing))
        if feed in (KEYBOARD, KEYBOARD_AND_RELEASES):
            return gpu.texture(feed, self._keyboard.texels(span)[: 3 if feed == KEYBOARD else 4])
        if feed == NOTHING:
            return gpu.texture(feed, _BLACK)
        if feed in STAND_INS:
            return self._stand_in(feed, span.stop)
        return buffers[feed].texture

    def _stand_in(self, keyword: str, time: int) -> moderngl.Texture:
        gpu, stand_in = self._gpu, STAND_INS[keyword]
        still = gpu.buffers.get(keyword) or gpu.texture(keyword, meanwhile(stand_in.make)[::-1], repeats=True)
        assert isinstance(still, moderngl.Texture)
        if not stand_in.is_video:
            return still
        frame = gpu.target(f"{keyword} frame", still.size, dtype="f1")
        gpu.shader("user/stand_in_video.frag")(frame, backdrop=still, seconds=time / SECOND)
        return frame.texture

    def _shaped(self, channel: Channel, texture: moderngl.Texture) -> moderngl.Texture:
        """Turned over, or cropped to the picture, if the channel asks for that."""
        conditions, name = self._env.conditions, _name_of(channel.feed)
        if channel.upside_down and (isinstance(channel.feed, Parameter) or channel.feed in STAND_INS):
            target, shown = self._gpu.target(f"flipped {name}", texture.size, dtype="nu2"), (1.0, -1.0)
        elif channel.fills_picture and texture.size != conditions.size:
            target = self._gpu.target(f"covering {name}", conditions.size, dtype="nu2")
            wider = texture.width / texture.height / conditions.aspect
            shown = min(1 / wider, 1), min(wider, 1)
        else:
            return texture
        self._gpu.shader("user/cover.frag")(target, source=texture, shown=shown)
        return target.texture

    def _faces_of(self, panorama: moderngl.Texture) -> NDArray[np.uint8]:
        """By way of memory, since moderngl cannot draw into a cube map."""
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


def _name_of(feed: Feed) -> str:
    """For the panel's list of buffers."""
    if isinstance(feed, Parameter):
        return feed.name
    if isinstance(feed, IsfAudio):
        return f"{'spectrum' if feed.is_spectrum else 'wave'} {feed.width}"
    return str(feed)
