"""Limits on what the core takes in. Input past one is refused with a message that names it."""

MIB = 1 << 20

PICTURE_SIDE = 16384  # pixels; the GL driver's own limit may be lower
PICTURE_PIXELS = 1 << 27  # 8K at --scale 2
IMAGE_PIXELS = 80_000_000
SECONDS = 10_000_000  # about 115 days
PRESET_BYTES = MIB // 2  # of any TOML file: a manifest, a preset or a show
SHADER_BYTES = 1 * MIB  # a shader and its includes together
INCLUDE_DEPTH = 16
SHADER_PASSES = 64
PASS_TARGETS = 8  # that one pass draws at once; every GL 3.3 driver allows as many
PASS_SHAPES = 1 << 24  # points, lines or triangles in one pass
PARAMETERS = 500  # of an effect's folder
SHADER_BUFFER_BYTES = 4096 * MIB
TEXT_LENGTH = 1000  # characters
PATH_POINTS = 100_000  # of a path parameter
PATH_STROKES = 512
POINTERS = 16  # held at once
