"""The studio's limits on input, and the core's under the same roof. docs/limits.md lists them for users."""

from fractions import Fraction

from demofx.core.limits import *  # noqa: F403
from demofx.core.limits import MIB

SCALE_RANGE = (0.1, 4.0)
FPS_RANGE = (Fraction(1, 100), 1000)
DELAY_MS = 3000  # between sound and picture, either way
SEED = 2**63 - 1  # the largest whole number in TOML

TAKE_BYTES = 2048 * MIB
TAKE_LINE_BYTES = 16 * MIB
TAKE_EVENTS = 1_000_000  # half a second of fader and pointer moves counts as one
EXPANSION_LENGTH = 1 * MIB  # characters that macros, or the zeroing of variables, may add to a shader
SHADER_NESTING = 100  # macros in macros, and brackets in brackets
PROJECT_BYTES = 16 * MIB  # a Shadertoy project's JSON or ZIP, and what is unpacked from the ZIP
ZIP_ENTRIES = 1000
VOLUME_SIDE = 256  # texels; the least that OpenGL 3.3 promises
HEADER_LENGTH = 65_536  # characters in an ISF header
HEADER_DEPTH = 16  # brackets in an ISF header
EFFECT_DEPTH = 4  # effects inside effects
EXPRESSION_LENGTH = 256  # characters in an ISF WIDTH or HEIGHT
FONT_BYTES = 256 * MIB
CAPTION_BYTES = 2 * MIB
CAPTIONS = 20_000  # in a file
CAPTIONS_AT_ONCE = 8
SVG_BYTES = 16 * MIB  # and each image that it names
SVG_SECONDS = 20  # to read one; for a picture larger than 1080p, more in proportion

UNIFORM_NUMBERS = 4096  # in one array

FORMULA_LENGTH = 400  # characters
KEYS = 10_000  # of one parameter
LAYERS = 16  # of one scene
FILTERS = 16
PARTS = 128  # effects, images and placements in one scene, at every depth
SCENES = 2000  # in a show or a folder
TRACKS = 50_000  # in a playlist
PLAYLIST_BYTES = 16 * MIB
PAUSED_SCENES = 12  # that are kept running off screen; one that was left longer ago starts afresh
GLSL_ROWS = 1 << 24  # in one call of a GLSL function from Python
GLSL_RESULT_NUMBERS = 32  # that such a function gives for each row: 8 targets of 4
