"""Whatever the readers are fed, the answer is a result or an InputError, and past a limit it is quick."""

import json
import struct
import zlib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demofx import InputError, Renderer
from demofx.core.clock import SECOND
from demofx.core.paths import BUILT_IN_EFFECTS, SHADERS
from demofx.core.sizes import parse_size
from demofx.studio import limits
from demofx.studio.export.timeline import parse_rate
from demofx.studio.live.remote.osc import messages_in
from demofx.studio.live.remote.osc_addresses import carry_out
from demofx.studio.opening.library import LIBRARY
from demofx.studio.opening.overrides import load
from demofx.studio.show.modulation import Modulation
from demofx.studio.show.show_params import SHOW_SCHEMA
from demofx.studio.show.signals import Signals
from helpers import FIXTURES, NO_DISPLAY, ROOT, capped, demofx, isf

WORDS = st.sampled_from(
    [
        "smoke",
        "tunnel",
        "self",
        "float",
        "long",
        "image",
        "color",
        "point2D",
        "event",
        "4k",
        "8x8",
        "#f80",
        "nan",
        "1e999",
        "$WIDTH",
        "a.png",
        "~nobody/a",
    ]
)
SCALARS = (
    st.none() | st.booleans() | st.integers() | st.just(10**400) | st.floats() | st.text(max_size=8) | WORDS
)
JUNK = (
    SCALARS
    | st.lists(SCALARS | st.lists(SCALARS, max_size=3), max_size=4)
    | st.dictionaries(WORDS, SCALARS, max_size=2)
)
PARAMS = {param.kind: param for name in BUILT_IN_EFFECTS for param in LIBRARY.find_definition(name).declared}
TOY = """uniform vec2 a; // 1, 2 [0, 3]
uniform int b = 2;
// iChannel0: self
void mainImage(out vec4 O, vec2 U) { O = texture(iChannel0, a); }"""


def tables(keys, values=JUNK):
    return st.dictionaries(st.sampled_from(keys.split()), values, max_size=4)


@st.composite
def damaged(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        insert = draw(
            st.binary(max_size=3)
            | st.sampled_from([b"[", b"{", b'"', b"\n", b"-", b"e99", b"/*", b"\\", b"#"])
        )
        data = data[:at] + insert + data[at + draw(st.integers(0, 6)) :]
    return data


@given(JUNK)
def test_sizes_and_rates(value):
    with suppress(InputError):
        assert 1 <= min(parse_size(value)) <= max(parse_size(value)) <= limits.PICTURE_SIDE
    with suppress(InputError):
        assert 0.01 <= parse_rate(value) <= 1000


@settings(max_examples=300)
@given(st.sampled_from(list(PARAMS.values())), JUNK)
def test_values(param, junk):
    for read in (param.parse, param.clamp):
        try:
            value = read(junk)
        except InputError as error:
            assert str(error)
        else:
            assert param.parse(value) == value


def opens_or_is_refused(ctx, path):
    try:
        with Renderer(path, size=(8, 8), ctx=ctx) as renderer:
            renderer.advance(1 / 30)
            assert renderer.read().shape == (8, 8, 4)
    except InputError as error:
        assert path.name in str(error)


@pytest.mark.parametrize("name", ["version1.toml", "version1.jsonl"])
@given(st.data())
def test_damaged_presets_and_takes(write, name, data):
    try:
        assert (
            load(write(name, data.draw(damaged((FIXTURES / name).read_bytes())))).scene.definition.effect
            in BUILT_IN_EFFECTS
        )
    except InputError as error:
        assert name in str(error)


def assert_opens_or_is_refused(take):
    try:
        assert load(take).scene.definition.effect in BUILT_IN_EFFECTS
    except InputError as error:
        assert take.name in str(error)


@given(
    tables("version effect classic seed size params"),
    tables("t set pointer down", JUNK | tables("swirl palette view ash")),
)
def test_takes_of_the_wrong_shape(write, header, event):
    for lines in ([{"effect": "smoke"} | header], [{"effect": "smoke"}, {"t": 1} | event]):
        assert_opens_or_is_refused(write("a.jsonl", "\n".join(map(json.dumps, lines))))


@pytest.mark.parametrize("text", [(SHADERS / "user/starter.fs").read_text(), TOY], ids=["isf", "shadertoy"])
@settings(max_examples=60)
@given(st.data())
def test_damaged_shaders(ctx, write, text, data):
    opens_or_is_refused(ctx, write("a.fs", data.draw(damaged(text.encode()))))


@given(
    st.sampled_from(["float", "long", "bool", "color", "point2D", "audio", "event"]),
    tables("DEFAULT MIN MAX VALUES LABELS LABEL"),
    tables("TARGET WIDTH HEIGHT FLOAT PERSISTENT")
    | tables("WIDTH HEIGHT").map({"TARGET": "b"}.__or__)
    | st.just({}),
    tables("IMPORTED PERSISTENT_BUFFERS PASSES INPUTS") | st.just({}),
)
def test_isf_headers_of_the_wrong_shape(ctx, write, kind, entry, step, header):
    header = {"INPUTS": [{"NAME": "a", "TYPE": kind} | entry], "PASSES": [step]} | header
    opens_or_is_refused(ctx, write("a.fs", isf("void main() { gl_FragColor = vec4(a); }", **header)))


@given(
    damaged(
        b"#bundle\0" + bytes(8) + struct.pack(">i", 16) + b"/pointer\0\0\0\0,f\0\0" + struct.pack(">i", -4)
    )
)
def test_osc_datagrams(datagram):
    assert all(message.address.startswith("/") for message in messages_in(datagram))


FORMULA_WORDS = (
    "t bass value 1 0 1e308 9 . , ( ) + - * / ** % < if else smooth( noise( cc( sqrt( log( floor( min( [ ' ²"
)
FORMULAS = st.lists(st.sampled_from(FORMULA_WORDS.split()), max_size=9).map(" ".join)
ADDRESSES = (
    "speed waves palette background preset show.master show.transition scene.layers a.layer.size a.b ."
)
VALUES = JUNK | tables(ADDRESSES, JUNK | FORMULAS | st.lists(st.lists(SCALARS, max_size=3), max_size=2))
ENTRIES = st.lists(
    tables("name params keys opacity blend seed classic layers", VALUES).map({"effect": "text:a"}.__or__),
    max_size=2,
)
SCENES = tables("at fade transition name file preset params keys formulas layers filters", VALUES | ENTRIES)


@settings(max_examples=500)
@given(FORMULAS)
def test_formulas(text):
    try:
        scene = load("trails", params={"speed": text}).scene
    except InputError as error:
        assert "speed" in str(error)
    else:
        modulation = Modulation(scene, Signals(SHOW_SCHEMA.defaults, has_sound=True), 0, 0, 0, 0)
        modulation.evaluate(SECOND)
        assert 0 <= modulation.values["speed"] <= 3


@settings(max_examples=300)
@given(
    tables("fade transition bpm audio duration scene scenes params keys formulas", VALUES),
    SCENES,
    tables("scene preset fade transition set keys formulas press release", VALUES | SCENES | st.just(1)),
)
def test_shows_of_the_wrong_shape(write, head, scene, event):
    plain = {"effect": "trails"}
    for lines in (
        [{"scenes": [plain]} | head],
        [{"scenes": [plain, plain | scene]}],
        [plain, {"t": 1} | event],
    ):
        assert_opens_or_is_refused(write("a.jsonl", "\n".join(map(json.dumps, lines))))


@given(damaged((ROOT / "examples/show/show.toml").read_bytes()))
def test_a_damaged_show(write, data):
    try:
        assert load(write("show.toml", data)).scenes
    except InputError as error:
        assert "show.toml" in str(error)


@settings(max_examples=400)
@given(
    st.sampled_from(
        [
            f"/{kind}/{name}"
            for kind in ("param", "fader")
            for name in f"{ADDRESSES} background/1 background/9".split()
        ]
    )
    | st.sampled_from(
        ["/scene", "/preset", "/master", "/blackout", "/tap", "/double", "/pointer", "/", "/undo"]
    ),
    st.lists(
        st.none()
        | st.booleans()
        | st.integers(4, 2**31)
        | st.floats(width=32)
        | WORDS
        | st.binary(max_size=2),
        max_size=4,
    ),
)
def test_osc_messages(session, address, values):
    with suppress(InputError):
        carry_out(session.performance, address, values)
    assert session.renderer.read().shape == (32, 48, 4)


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + struct.pack(">I", 13)
        + header
        + struct.pack(">I", zlib.crc32(header))
        + b"\0\0\0\0IDAT"
    )


MAIN = "void main() {}"
PAST_A_LIMIT = {
    "big.toml": "#" * (limits.PRESET_BYTES + 1),
    "big.fs": isf(MAIN + " " * limits.SHADER_BYTES),
    "deep.fs": '/*{"A": ' + "[" * 9999 + "*/" + MAIN,
    "header.fs": isf(MAIN, DESCRIPTION="a" * limits.HEADER_LENGTH),
    "passes.fs": isf(MAIN, PASSES=[{}] * 999),
    "buffers.fs": isf(
        MAIN, PASSES=[{"TARGET": f"b{n}", "FLOAT": True, "WIDTH": 8000, "HEIGHT": 8000} for n in range(9)]
    ),
    "includes.fs": isf('#include "0.glsl"'),
    "nested.toml": 'effect = "marble"\nparams.texture = "0.toml"',
    "image.toml": 'effect = "marble"\nparams.texture = "large.png"',
    "bomb.toml": 'effect = "marble"\nparams.texture = "bomb.png"',
    "big.jsonl": "",
    "layers.toml": 'effect = "smoke"\nlayers = [' + '"smoke",' * 50_000 + "]",
    "scenes.toml": '[[scenes]]\neffect = "smoke"\n' * 9999,
    "fan.toml": 'effect = "smoke"\nlayers = [' + '"fan0.toml",' * 16 + "]",
    "formula.toml": f'effect = "smoke"\nformulas.swirl = "{"(" * 9999}"',
}


@pytest.mark.slow
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_under_a_memory_cap(tmp_path, write, name):
    for n in range(40):
        write(f"{n}.glsl", f'#include "{n + 1}.glsl"')
        write(f"{n}.toml", f'effect = "marble"\nparams.texture = "{n + 1}.toml"')
        write(f"fan{n}.toml", 'effect = "smoke"\nlayers = [' + f'"fan{n + 1}.toml",' * 16 * (n < 2) + "]")
    write("large.png", png_claiming(10_000, 10_000))
    write("bomb.png", png_claiming(99_999, 99_999))
    with write(name, PAST_A_LIMIT[name]).open("ab") as file:
        if name == "big.jsonl":
            file.truncate(4 << 30)  # sparse
    result = demofx(
        "render",
        name,
        "-o",
        "a.png",
        cwd=tmp_path,
        env=NO_DISPLAY | {"LP_NUM_THREADS": "2", "OPENBLAS_NUM_THREADS": "1"},  # each thread's stack counts
        preexec_fn=capped("RLIMIT_DATA", 512 << 20),
    )
    assert result.returncode == 2 and "limit" in result.stderr, result.stderr
