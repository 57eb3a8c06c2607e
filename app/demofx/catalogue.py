"""What `demofx list` and `demofx info` print."""

import json
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from demofx.colours import PALETTES
from demofx.effects import BUILT_IN, find_look
from demofx.gl.context import default_device, devices
from demofx.loading import load_scene
from demofx.params import BUILT_IN_TEXTURES
from demofx.preset import built_in_presets


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = 200  # a row stays on one line for grep
    table = Table(*(Column(heading, overflow="fold") for heading in headings), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))  # users' text is never markup
    console.print(Text(title), end="\n\n")
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def print_effects(as_json: bool) -> None:
    effects = [
        {
            "name": name,
            "summary": looks.hd.summary,
            "classic": bool(looks.classic),
            "presets": list(built_in_presets(name)),
        }
        for name, looks in BUILT_IN.items()
    ]
    if as_json:
        print(json.dumps(effects, indent=2))
        return
    rows = ((name, ", ".join(built_in_presets(name)), looks.hd.summary) for name, looks in BUILT_IN.items())
    print_table(
        "Open one with: demofx EFFECT [--preset NAME] [--classic]", ("effect", "presets", "what it is"), rows
    )


def print_params(effect: str, classic: bool | None, as_json: bool) -> None:
    scene = load_scene(effect, classic=classic)
    look = find_look(scene.effect, scene.classic)
    if as_json:
        params = [param.describe() for param in look.declared]
        print(
            json.dumps(
                {"effect": scene.effect, "classic": scene.classic, "summary": look.summary, "params": params},
                indent=2,
            )
        )
        return
    defaults = look.defaults()
    rows = (
        (one.name, one.kind, one.text(defaults[one.name]), one.allowed_text(), one.help)
        for one in look.declared
    )
    print_table(f"{scene.effect}: {look.summary}", ("name", "type", "default", "range", "help"), rows)
    if any(param.kind == "palette" for param in look.declared):
        print("\nPalettes:", ", ".join(PALETTES))
    if any(param.kind == "image" for param in look.declared):
        print("\nBuilt-in images:", ", ".join(BUILT_IN_TEXTURES))


def print_devices(as_json: bool) -> None:
    from demofx.live.display import monitors

    graphics = [
        {"number": one.number, "name": one.name, "kind": one.kind, "default": one == default_device()}
        for one in devices()
    ]
    screens = [one._asdict() for one in monitors()]
    if as_json:
        print(json.dumps({"graphics": graphics, "monitors": screens}, indent=2))
        return
    print_table(
        "Graphics devices, for demofx render --device N",
        ("N", "name", "kind", ""),
        ((one["number"], one["name"], one["kind"], "default" if one["default"] else "") for one in graphics),
    )
    if not screens:
        print("\nMonitors: none, since there is no display")
        return
    print_table(
        "\nMonitors, for demofx --monitor N",
        ("N", "name", "size", "Hz", "scale"),
        (
            (one["number"], one["name"], "{}x{}".format(*one["size"]), one["rate"], f"{one['scale']:.0%}")
            for one in screens
        ),
    )
