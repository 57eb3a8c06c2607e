"""Reads a track's title, artist and cover."""

import io
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import av
import PIL.Image

from demofx.core.errors import InputError
from demofx.core.limits import TEXT_LENGTH
from demofx.studio.sound.decoding import opened

_COVER_SIDE = 2160  # pixels at most
_ONE_LINE = dict.fromkeys(map(ord, "\r\n\t"), " ")


class Tags(NamedTuple):
    title: str
    artist: str = ""
    cover: PIL.Image.Image | None = None


def _cover_in(container: av.container.InputContainer) -> PIL.Image.Image | None:
    """The front cover if one is marked so, and otherwise the first picture."""
    pictures = [
        each for each in container.streams.video if each.disposition & av.stream.Disposition.attached_pic
    ]
    for stream in sorted(pictures, key=lambda each: "front" not in each.metadata.get("comment", ""))[:1]:
        with suppress(av.FFmpegError, StopIteration, OSError, PIL.Image.DecompressionBombError):
            image = PIL.Image.open(io.BytesIO(bytes(next(container.demux(stream)))))
            image.thumbnail((_COVER_SIDE, _COVER_SIDE))
            image.load()
            return image
    return None


@lru_cache(maxsize=2)
def tags_of(track: Path) -> Tags:
    """A track with no title has its file's name."""
    with suppress(InputError), opened(track) as sound:
        container = sound.container
        assert isinstance(container, av.container.InputContainer)
        given = sound.metadata | container.metadata  # Ogg keeps them with the stream
        words = {key.lower(): text.translate(_ONE_LINE).strip()[:TEXT_LENGTH] for key, text in given.items()}
        return Tags(words.get("title") or track.stem, words.get("artist", ""), _cover_in(container))
    return Tags(track.stem)
