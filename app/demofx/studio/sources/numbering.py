"""The names of numbered frames, such as frames/%05d.png."""

import re
from pathlib import Path

# As in FFmpeg, %5d is %05d. The %d of 100%done.png is part of a word.
FRAME_NUMBER = re.compile(r"%(?:0?([1-9])d|d(?![^\W\d_]))")


def numbered_files(pattern: Path) -> dict[int, Path]:
    """Those that exist of a name such as frames/%05d.png."""
    before, digits, after = FRAME_NUMBER.split(pattern.name, maxsplit=1)
    name = re.compile(f"{re.escape(before)}([0-9]{{{digits or 1},}}){re.escape(after)}")
    return {
        int(match[1]): file
        for file in sorted(pattern.parent.iterdir())
        if (match := name.fullmatch(file.name))
    }
