"""The options that open a scene, declared once for `StudioRenderer`, `render` and the command line."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

from demofx.core.paths import StrPath


class Flag(NamedTuple):
    """How an option is typed on the command line."""

    names: str
    type: object
    metavar: str | None
    help: str


class Options(TypedDict, total=False):
    classic: Annotated[bool | None, Flag("--classic/--no-classic", bool, None, "The published 8-bit look.")]
    seed: Annotated[
        int | None, Flag("--seed", int, "N", "Picks the pattern, or the director's cut. [default: 0]")
    ]
    size: Annotated[
        tuple[int, int] | str | None, Flag("--size", str, "WxH", "1920x1080, 720p, 1080p, 4k or 8k.")
    ]
    preset: Annotated[StrPath | None, Flag("--preset", str, "NAME", "A preset from `demofx list`.")]
    params: Annotated[
        Mapping[str, object] | None,
        Flag("--set", list[str], "NAME=VALUE", "A value or a formula; see `demofx info`. Repeatable."),
    ]
    layers: Annotated[
        Sequence[object] | None,
        Flag("--layer", list[str], "EFFECT", "An effect, a file or text:WORDS to lay over it; repeatable."),
    ]
    filters: Annotated[
        Sequence[object] | None,
        Flag("--filter", list[str], "EFFECT", "A filter from `demofx list`, or an ISF file; repeatable."),
    ]
    audio: Annotated[
        StrPath | tuple[Any, float] | None,
        Flag(
            "--audio",
            str,
            "FILE|mic|system|NAME",
            "A track, a playlist, a folder, or an input from `demofx devices`.",
        ),
    ]
    auto: Annotated[bool, Flag("--auto", bool, None, "Let the director change scenes to the music.")]
    shuffle: Annotated[bool, Flag("--shuffle", bool, None, "Play a playlist in a random order.")]
    bpm: Annotated[float | None, Flag("--bpm", float, "N", "The tempo. [default: the music's, or 120]")]
    scale: Annotated[float, Flag("--scale", float, "X", "Draw below or above the size; 2 is supersampling.")]
    quality: Annotated[
        str | None,
        Flag(
            "--quality",
            str,
            "draft|full",
            "Draft is quicker, and coarser. [default: full; in a slow window, draft]",
        ),
    ]
    alpha: Annotated[bool, Flag("--alpha", bool, None, "Leave the background transparent.")]
