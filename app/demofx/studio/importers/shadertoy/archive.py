"""A project in a ZIP: the plug-in's, which holds the JSON, or one of tabs. Nothing is written to disk."""

import zlib
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from demofx.core.errors import InputError, located, quoted
from demofx.core.paths import check_file
from demofx.studio import limits
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.shader import UserShader
from demofx.studio.importers.shadertoy import saved, tab_files
from demofx.studio.importers.sniffing import IMAGE, tabs_among

# What zipfile raises for a damaged or encrypted file.
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, RuntimeError, ValueError)


def read(path: Path) -> UserShader:
    check_file(path, limits.PROJECT_BYTES)
    with located(path):
        files = _text_files(path)
    for name, text in files.items():
        if name.suffix.lower() == ".json" and '"renderpass"' in text:
            return saved.from_json(path, text)
    if not (image := tabs_among(files).get(IMAGE)):
        raise InputError(f"{path} holds no Shadertoy project: neither its JSON nor an Image.glsl")
    tabs = tabs_among(name for name in files if name.parent == image.parent)
    return tab_files.read(
        path, {tab: Text(path.with_name(f"{path.name} [{tab}]"), files[name]) for tab, name in tabs.items()}
    )


def _text_files(path: Path) -> dict[PurePosixPath, str]:
    """The archive's files that may be a project or a tab, with their text."""
    try:
        with ZipFile(path) as archive:
            if len(archive.infolist()) > limits.ZIP_ENTRIES:
                raise InputError(f"its files are past the limit of {limits.ZIP_ENTRIES:,}")
            entries = {PurePosixPath(entry.filename): entry for entry in archive.infolist()}
            wanted = [
                name for name in sorted(entries) if name.suffix.lower() == ".json" or tabs_among([name])
            ]
            if sum(entries[name].file_size for name in wanted) > limits.PROJECT_BYTES:
                raise InputError(f"it unpacks past the limit of {limits.PROJECT_BYTES:,} bytes")
            return {name: _unpacked(archive, entries[name]) for name in wanted}
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"cannot read the ZIP: {error}") from None


def _unpacked(archive: ZipFile, entry: ZipInfo) -> str:
    """An entry's text.

    No more is unpacked than the entry claims; zipfile keeps to that only with these methods.
    """
    if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise InputError(f"{quoted(entry.filename)} is packed by another method than deflate")
    with archive.open(entry) as file:
        return file.read(entry.file_size).decode("utf-8-sig", "replace")
