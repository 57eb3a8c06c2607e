"""The parameters of a show as a whole. Their addresses begin with `show.`, as do those of its own layers."""

from demofx.core.effect.definition import Schema
from demofx.core.effect.params import Number, Switch
from demofx.core.paths import NOTHING
from demofx.studio.show.artists_colours import ArtistsColours
from demofx.studio.show.layers import CROSS_FADE, LAYERS, Transition

PREFIX = "show."
SHOW_LAYERS = PREFIX + LAYERS
LONGEST_FADE = 60  # seconds

MIDI_PARAMS = tuple(
    Number(f"{kind}{number}", 0.0, "From MIDI", 0, 1) for kind in ("cc", "note") for number in range(128)
)
PARAMS = (
    Number("master", 1.0, "Brightness of the whole picture; 0 is black", 0, 1),
    Switch("blackout", False, "Black, whatever the master is"),
    Number(
        "volume",
        1.0,
        "Loudness of the track, in the window and in a render; the picture hears all of it",
        0,
        1,
    ),
    ArtistsColours(
        "palette", NOTHING, "Brings every scene into these colours; logos and text keep their own"
    ),
    Switch("endless", False, "Leave out a closing fade to black; the director turns this on"),
    Number("fade", 1.0, "Seconds that a change of scene takes", 0, LONGEST_FADE, usual=(0, 8)),
    Transition(
        "transition", CROSS_FADE, "How the next scene comes on: built in, or an ISF or gl-transitions file"
    ),
    Number("crossfader", 0.0, "Moving it to its other end brings on the scene in the preview", 0, 1),
    Switch("on_beat", False, "Let a chosen scene wait for the next beat"),
    Number("bpm", 0.0, "The tempo; 0 takes it from the music, or else is 120", 0, 400),
    Number("tempo_factor", 1.0, "Counts the beats at this multiple of the tempo", 0.125, 8),
    Number("beat", 0.0, "Setting it puts the count of beats there", 0, 1e9),
)

SHOW_SCHEMA = Schema((*PARAMS, *MIDI_PARAMS))
