"""Run by .ci/drivers, once on each chip's real driver. Nothing is drawn there, so no pixel is looked at."""

import ctypes
import re
from contextlib import contextmanager

import moderngl
import pytest

from demofx.core.paths import BUILT_IN_EFFECTS, BUILT_IN_FILTERS, SHADERS
from demofx.studio.opening.library import presets_of
from helpers import ROOT, flat

pytestmark = pytest.mark.driver

DEBUG_OUTPUT, SYNCHRONOUS, ANY, ERROR, UNDEFINED = 0x92E0, 0x8242, 0x1100, 0x824C, 0x824E
# The values that a compiler had to keep in memory, in the words of Intel's and Apple's, AMD's, and nouveau's.
SPILLS = re.compile(r"(\d+):\d+ spills:fills|Spilled [SV]GPRs: (\d+)|Scratch: (\d+)|\blocal: (\d+)")
# A shader with so many live values that few pixels are in flight: on Intel's chips, and on Apple's.
NARROW = re.compile(r"SIMD16 shader failed|FS shader: .* (?:[1-6]\d\d|7[0-5]\d) threads")
READS = [
    (moderngl.Texture, "read"),
    (moderngl.Texture, "read_into"),
    (moderngl.Framebuffer, "read"),
    (moderngl.Framebuffer, "read_into"),
    (moderngl.Context, "finish"),
]
SIZE = (1920, 1080)


@pytest.fixture
def messages(ctx):
    """What the driver says through KHR_debug, each with its type."""
    gl, said = ctypes.CDLL("libGL.so.1"), []
    numbers = [ctypes.c_uint] * 5

    @ctypes.CFUNCTYPE(None, *numbers, ctypes.c_char_p, ctypes.c_void_p)
    def note(source, kind, number, severity, length, text, _):
        said.append((kind, text.decode(errors="replace")))

    gl.glEnable(DEBUG_OUTPUT)
    gl.glEnable(SYNCHRONOUS)
    gl.glDebugMessageControl(ANY, ANY, ANY, 0, None, 1)
    gl.glDebugMessageCallback(note, None)
    yield said
    gl.glDebugMessageCallback(None, None)


@contextmanager
def read_backs():
    """The calls that wait for the GPU. A copy into one of its own buffers does not."""
    calls = []

    def noting(owner, name):
        def noted(self, *arguments, call=getattr(owner, name), **options):  # noqa: B008
            if not (arguments and isinstance(arguments[0], moderngl.Buffer)):
                calls.append(f"{owner.__name__}.{name}")
            return call(self, *arguments, **options)

        return noted

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in READS:
            patch.setattr(owner, name, noting(owner, name))
        yield calls


def faults_in(renderer, messages, frames=4, step=1 / 60):
    screen = renderer.gpu.target("screen", SIZE, dtype="f1").framebuffer
    with read_backs() as faults:
        for _ in range(frames):
            renderer.advance(step)
            renderer.show(screen)
    renderer.ctx.finish()
    counts = [(text, int("".join(count))) for _, text in messages for count in SPILLS.findall(text)]
    assert counts, "the compiler gave no statistics"
    faults += [text for text, count in counts if count]
    return faults + [text for kind, text in messages if kind in (ERROR, UNDEFINED) or NARROW.search(text)]


LOOKS = (
    {
        f"{effect} {name}": (effect, options)
        for effect in BUILT_IN_EFFECTS
        for name, options in {
            **{preset: {"preset": preset} for preset in presets_of(effect)},
            "classic": {"classic": True},
            "draft": {"quality": "draft", "scale": 0.7},
            "overlay": {"alpha": True, "layers": ["text:A"]},
        }.items()
    }
    | {
        "tunnel of a picture": ("tunnel", {"preset": "catacomb", "params": {"texture": "text:A"}}),
        "smoke with everything": (
            "smoke",
            {"preset": "fire", "params": {"emitter": "text:A", "view": "both"}},
        ),
    }
    | {
        f"transition {name}": (
            "none",
            {"layers": ["text:A"], "params": {"text.layer.transition": name, "text.layer.reveal": 0.5}},
        )
        for name in BUILT_IN_EFFECTS
    }
    | {"particles": (SHADERS / "particles", {})}
    | {"smoke with maps": ("smoke", {"params": {"wind": "clouds", "stir": "marble"}})}
    | {f"filter {name}": ("marble", {"filters": [name]}) for name in BUILT_IN_FILTERS}
)


@pytest.mark.parametrize(("effect", "options"), LOOKS.values(), ids=LOOKS)
def test_a_look_runs_wide_with_no_error_spill_or_read_back(messages, fx, effect, options):
    assert faults_in(fx(effect, size=SIZE, **options), messages) == []


def test_nor_has_the_example_show(messages, fx):
    assert faults_in(fx(ROOT / "examples/show/show.toml", size=SIZE), messages, 48, 0.5) == []


def test_nor_has_a_users_shader_that_stays_transparent(messages, fx, write):
    assert faults_in(fx(write("a.fs", flat("0")), size=SIZE), messages, 70) == []


def test_nor_has_a_list_with_every_key(messages, fx, write):
    write(
        "fx/a.vert", "void main() { gl_Position = vec4(sin(vec2(gl_VertexID) * vec2(1.0, 1.7)), 0.0, 1.0); }"
    )
    shader = "uniform sampler2D a;\nout vec4 x;\nout vec4 y;\n"
    shader += "void main() { x = y = watch(texture(a, vec2(0.5))); }"
    write("fx/a.frag", shader)
    head = '[[passes]]\nvertex = "a.vert"\nshader = "a.frag"\ntarget = ["a", "b"]\npersistent = true\n'
    keys = (
        'points = 9\nsize = [64, 64]\nformat = "float"',
        'lines = 9\nblend = "add"',
        'triangles = 9\nfilter = "mipmaps"',
    )
    manifest = write("fx/effect.toml", "".join(f"{head}{entry}\n" for entry in keys))
    assert faults_in(fx(manifest, size=SIZE), messages, 130) == []


def test_a_spill_and_a_read_back_would_be_noticed(messages, fx, write, monkeypatch):
    names = [f"v{index}" for index in range(150)]
    declared = "".join(
        f"vec4 {name} = sin(U.xyxy * {index}.5 + vec4(1, 2, 3, 4));" for index, name in enumerate(names)
    )
    mixed = "".join(
        f"{a} += {b} * {c};" for a, b, c in zip(names, names[1:] + names[:1], names[::-1], strict=True)
    )
    body = f"{declared} for (int i = 0; i < iFrame; i++) {{ {mixed} }} O = {' + '.join(names)};"
    renderer = fx(write("a.glsl", f"void mainImage(out vec4 O, vec2 U) {{ {body} }}"), size=SIZE)
    monkeypatch.setattr(renderer, "show", lambda _: renderer.read())
    faults = faults_in(renderer, messages, 1)
    assert "Texture.read_into" in faults and any(map(SPILLS.search, faults))
    if "Apple" in renderer.ctx.info["GL_RENDERER"]:  # Intel's does not try a wider form after a spill
        assert any(map(NARROW.search, faults))
