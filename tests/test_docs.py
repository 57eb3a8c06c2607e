"""The commands in the docs paste into any shell, and their links lead somewhere."""

import re
import shlex
import subprocess

import pytest

from helpers import ROOT, require

# Unquoted, PowerShell reads a comma as a list and zsh [ as a pattern. cmd takes ' and # as they are.
WORD = r"""(?:[\w./:=+-]+|"[^"$`!\\]*")"""
FOLDERS = [ROOT / name for name in ("app", "benchmarks", "docs", "examples", "scripts", "shaders")]
PAGES = sorted([*ROOT.glob("*.md"), *(page for folder in FOLDERS for page in folder.rglob("*.md"))])
SOURCE_KINDS = ("py", "toml", "glsl", "frag", "vert", "fs")


def commands():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
            yield from filter(None, map(str.strip, block.splitlines()))
        yield from re.findall(r"`((?:demofx|uv|pipx?|python|--set) [^`]*)`", text)


def test_every_command_is_plain_words_and_double_quotes():
    found = list(commands())
    assert len(found) > 80 and [one for one in found if not re.fullmatch(f"{WORD}(?: {WORD})*", one)] == []


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_a_real_shell_reads_them_as_they_are_meant(shell, tmp_path):
    require(shell)
    script = "\n".join(f"printf '%s\\n' {command}" for command in commands())
    words = subprocess.run(
        [shell, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    ).stdout
    assert words.splitlines() == [word for command in commands() for word in shlex.split(command)]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def leads_somewhere(link, start):
    """An anchor is made from a heading as GitHub makes it."""
    name, _, anchor = link.partition("#")
    target = start.parent / name if name else start
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose(target), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_relative_link_leads_somewhere():
    code_or_link = r"`[^`\n]*`|\]\((?!\w+:)([^)\s]+)"
    links = [(link, page) for page in PAGES for link in re.findall(code_or_link, prose(page)) if link]
    assert len(links) > 100 and [one for one in links if not leads_somewhere(*one)] == []


def test_every_page_that_is_named_by_its_path_exists():
    files = [file for folder in FOLDERS for kind in SOURCE_KINDS for file in folder.rglob(f"*.{kind}")]
    named = [
        (name, file)
        for file in (*PAGES, *files)
        for name in re.findall(r"(?<![\w/])docs/[\w-]+\.md(?:#[\w-]+)?", file.read_text(encoding="utf-8"))
    ]
    assert (
        named
        and [(name, file) for name, file in named if not leads_somewhere(name, ROOT / "README.md")] == []
    )
