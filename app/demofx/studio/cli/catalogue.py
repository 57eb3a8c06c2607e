"""What `demofx list`, `info`, `devices` and `beats` print."""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from demofx.core.effect.colours import PALETTES
from demofx.core.effect.definition import CLASSIC
from demofx.core.errors import DemofxError
from demofx.core.gl.context import default_device, devices
from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_FILTERS, BUILT_IN_TEXTURES
from demofx.studio.gl_tools import discrete_card_advice
from demofx.studio.opening.library import LIBRARY, looks_of, presets_of
from demofx.studio.opening.options import Options
from demofx.studio.opening.overrides import load
from demofx.studio.show.names import BUILT_IN_SCENES
from demofx.studio.sound.shape import Shape

Found = TypeVar("Found")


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
    summaries = {name: LIBRARY.find_definition(name).summary for name in BUILT_IN_EFFECTS}
    if as_json:
        effects = [
            {
                "name": name,
                "summary": summary,
                "classic": CLASSIC in looks_of(name),
                "presets": list(presets_of(name)),
            }
            for name, summary in summaries.items()
        ]
        print(json.dumps(effects, indent=2))
        return
    rows = ((name, ", ".join(presets_of(name)), summary) for name, summary in summaries.items())
    print_table(
        "Open one with: demofx EFFECT [--preset NAME] [--classic]", ("effect", "presets", "what it is"), rows
    )
    print("\nThe director's scenes, which open by name too:", ", ".join(BUILT_IN_SCENES))
    print("\nFilters, for --filter:", ", ".join(BUILT_IN_FILTERS))


def print_params(effect: str, options: Options, as_json: bool) -> None:
    """Prints an effect's parameters, and by address those of the effects inside its images."""
    scene = load(BUILT_IN_FILTERS.get(effect, effect), **options).scene
    definition, params = scene.definition, {address: param for address, _, param in scene.walk()}
    if as_json:
        described = [param.describe() | {"name": address} for address, param in params.items()]
        about = {
            "effect": definition.effect,
            "classic": definition.look == CLASSIC,
            "summary": definition.summary,
        }
        print(
            json.dumps(about | {"params": described, "files": sorted(map(str, definition.files))}, indent=2)
        )
        return
    rows = (
        (address, param.kind, param.text(param.parse(param.default)), param.allowed_text(), param.help)
        for address, param in params.items()
    )
    print_table(
        f"{definition.effect}: {definition.summary}", ("name", "type", "default", "range", "help"), rows
    )
    kinds = {param.kind for param in params.values()}
    if "palette" in kinds:
        print("\nPalettes:", ", ".join(PALETTES))
    if "image" in kinds:
        print("\nBuilt-in images:", ", ".join(BUILT_IN_TEXTURES))
    if definition.folder:
        own = sorted(
            os.path.relpath(file, definition.folder)
            for file in definition.files
            if file.is_relative_to(definition.folder)
        )
        print(f"\nFiles, in {definition.folder}:", ", ".join(own))
        if presets := presets_of(definition.effect):
            print("Presets:", ", ".join(presets))
        if definition.effect in BUILT_IN_EFFECTS:
            print(f"To change them, make a copy: demofx new mine --from {definition.effect}")


def _listed(find: Callable[[], Iterable[Found]]) -> tuple[list[Found], str]:
    """What there is, and else why there is nothing."""
    try:
        return list(find()), ""
    except DemofxError as error:
        return [], f" ({error})"


def print_devices(as_json: bool) -> None:
    from demofx.studio.live.remote.midi_port import ports
    from demofx.studio.live.window.monitors import monitors
    from demofx.studio.sound.capture import inputs
    from demofx.studio.sources.camera import cameras

    graphics = [
        {
            "number": device.number,
            "name": device.name,
            "kind": device.kind,
            "default": device == default_device(),
        }
        for device in devices()
    ]
    screens = [
        {
            "number": number,
            "name": monitor.name,
            "size": monitor.area[2:],
            "rate": monitor.rate,
            "scale": monitor.scale,
        }
        for number, monitor in enumerate(_listed(monitors)[0], 1)
    ]
    audio, midi, seeing = _listed(inputs), _listed(ports), _listed(cameras)
    if as_json:
        listed = {"graphics": graphics, "monitors": screens, "audio": audio[0], "midi": midi[0]}
        listed["cameras"] = seeing[0]
        print(json.dumps(listed, indent=2))
        return
    print_table(
        "Graphics devices, for demofx render --device N",
        ("N", "name", "kind", ""),
        (
            (device["number"], device["name"], device["kind"], "default" if device["default"] else "")
            for device in graphics
        ),
    )
    if advice := discrete_card_advice(default_device()):
        print(f"\n{advice}")
    _print_monitors(screens)
    _print_names("Audio inputs", "--audio NAME", *audio)
    _print_names("MIDI ports", "--midi NAME", *midi)
    _print_names("Cameras", "--layer camera:NAME", *seeing)


def _print_names(title: str, option: str, names: list[str], why_none: str) -> None:
    if names:
        print_table(f"\n{title}, for demofx {option}", ("name",), ((name,) for name in names))
    else:
        print(f"\n{title}: none{why_none}")


def _print_monitors(screens: list[dict[str, Any]]) -> None:
    if not screens:
        print("\nMonitors: none, since there is no display")
        return
    print_table(
        "\nMonitors, for demofx --monitor N or --projector N",
        ("N", "name", "size", "Hz", "scale"),
        (
            (
                screen["number"],
                screen["name"],
                "{}x{}".format(*screen["size"]),
                screen["rate"],
                f"{screen['scale']:.0%}",
            )
            for screen in screens
        ),
    )


def print_beats(shape: Shape, as_json: bool) -> None:
    if as_json:
        times = {
            name: [round(moment, 3) for moment in getattr(shape, name)] for name in ("beats", "downbeats")
        }
        sections = [
            {"start": round(start, 3), "energy": round(energy, 2)} for start, energy, _ in shape.sections
        ]
        print(json.dumps({"bpm": shape.bpm and round(shape.bpm, 1), **times, "sections": sections}))
    elif shape.bpm:
        print(f"{shape.bpm:.1f} BPM, {len(shape.beats)} beats")
        marks = {time: f" bar {number}" for number, time in enumerate(shape.downbeats, 1)}
        starts = {max(start, shape.beats[0]): energy for start, energy, _ in shape.sections}
        for beat in shape.beats:
            section = f" section, energy {starts[beat]:.2f}" if beat in starts else ""
            print(f"{beat:.3f}{marks.get(beat, '')}{section}")
    else:
        print("No beats")
