"""Small ISF and Shadertoy files, against values worked out from the specs."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from demofx import InputError
from demofx.core.effect.inputs import AudioFeatures
from demofx.core.paths import SHADERS
from demofx.studio.importers.isf_header import side_length
from demofx.studio.importers.shader import sources_of
from demofx.studio.opening.library import LIBRARY
from helpers import QUADRANTS, corners, isf, validate
from shader_texts import pixel, showing, toy

COUNTER = isf(
    """void main() {
        vec4 count = IMG_PIXEL(total, vec2(0.5));
        gl_FragColor = PASSINDEX == 0 ? count + vec4(1.0, 0.001, 0.0, 0.0)
                                      : vec4(count.r / 1020.0, count.g, 0.0, 1.0);
    }""",
    PASSES=[{"TARGET": "total", "PERSISTENT": True, "FLOAT": True, "WIDTH": 1, "HEIGHT": "1"}, {}],
)


def test_the_origin_is_bottom_left(run):
    for text in (
        showing("gl_FragCoord.xy - 0.5, 0"),
        showing("isf_FragNormCoord * RENDERSIZE - 0.5, 0"),
        toy("U - 0.5, 0"),
    ):
        picture = run(text).read()
        assert picture[-1, 0].tolist() == [0, 0, 0, 255] and picture[0, -1].tolist() == [63, 31, 0, 255]


@pytest.mark.parametrize(
    "read",
    [
        "IMG_THIS_PIXEL(inputImage)",
        "IMG_NORM_PIXEL(inputImage, vv_FragNormCoord)",
        "IMG_PIXEL(inputImage, gl_FragCoord.xy)",
        "texture2D(inputImage, isf_FragNormCoord)",
    ],
)
def test_a_filter_shows_its_image_the_right_way_up_at_any_size(run, read):
    text = showing(f"255.0 * {read}", INPUTS=[{"NAME": "inputImage", "TYPE": "image"}])
    assert np.array_equal(
        corners(run(text, size=(200, 120), params={"inputImage": QUADRANTS}).read()), corners(QUADRANTS)
    )
    assert run(text).read()[..., :3].std() > 20  # the default picture


def test_image_sizes(run):
    text = showing(
        "IMG_SIZE(inputImage).x, _inputImage_imgRect.w, _inputImage_imgSize.x",
        INPUTS=[{"NAME": "inputImage", "TYPE": "image"}],
    )
    assert pixel(run(text, params={"inputImage": np.zeros((5, 9))})) == [9, 5, 9]


def test_time_uniforms(run):
    renderer = run(showing("100.0 * TIME, 600.0 * TIMEDELTA, FRAMEINDEX"))
    assert pixel(renderer) == [0, 0, 0]
    renderer.advance(1.5)
    assert pixel(renderer) == [150, 10, 90]


def test_the_date_runs_on_from_its_parameter(run):
    for text, month in (
        (showing("DATE.x - 2000.0, DATE.y, DATE.w"), 1),
        (toy("iDate.x - 2000.0, iDate.y, iDate.w"), 0),
    ):
        renderer = run(text, params={"start_date": (2030, 12, 31, 86390)})
        renderer.advance(17)
        assert pixel(renderer) == [31, month, 7]


def test_every_input_type(run):
    inputs = [
        {"NAME": "level", "TYPE": "float", "DEFAULT": 7, "MIN": 0, "MAX": 1},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": 1.0},
        {"NAME": "mode", "TYPE": "long", "VALUES": [10, 20], "LABELS": ["Ten", "Twenty"]},
        {"NAME": "spot", "TYPE": "point2D", "DEFAULT": [3, 4]},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0, 0, 1, 0.5]},
    ]
    renderer = run(
        showing(
            "level + (on ? 100.0 : 0.0), float(mode) + tint.a * 100.0, spot.x * 10.0 + spot.y", INPUTS=inputs
        )
    )
    assert pixel(renderer) == [107, 60, 34]
    renderer.set(level=1, on="off", mode="twenty", spot="5, 6", tint="#ffffff")
    assert pixel(renderer) == [1, 120, 56]


def test_a_point_that_is_taken_in_pixels(run):
    renderer = run(
        showing(
            "200.0 * (spot / RENDERSIZE), 0",
            INPUTS=[{"NAME": "spot", "TYPE": "point2D", "DEFAULT": [0.5, 1]}],
        )
    )
    assert pixel(renderer) == [100, 200, 0]
    renderer.set(spot=(16, 16))
    assert pixel(renderer) == [50, 100, 0]


def test_audio_is_silence_until_something_is_heard(run):
    inputs = [{"NAME": "wave", "TYPE": "audio", "MAX": 8}, {"NAME": "fft", "TYPE": "audioFFT"}]
    text = showing("200.0 * IMG_THIS_PIXEL(wave).r, IMG_THIS_PIXEL(fft).r, IMG_SIZE(wave).x", INPUTS=inputs)
    assert pixel(run(text)) == [100, 0, 8]


@pytest.mark.parametrize("passes", [[], [{"TARGET": "kept", "PERSISTENT": True}]])
def test_an_event_fires_for_one_frame(run, passes):
    renderer = run(showing("bang ? 255 : 0", INPUTS=[{"NAME": "bang", "TYPE": "event"}], PASSES=passes))
    seen = []
    for frame in range(6):
        if frame in (1, 4):
            renderer.set(bang=True)
        renderer.advance(1 / 60)
        seen.append(pixel(renderer)[0])
    assert seen == [0, 255, 0, 0, 255, 0]


@pytest.mark.parametrize("rate", [24, 144])
def test_a_persistent_float_buffer_counts_sixty_frames_a_second(run, rate):
    renderer = run(COUNTER)
    for _ in range(5 * rate):
        renderer.advance(1 / rate)
        renderer.draw()
    assert pixel(renderer) == [round(301 / 4), round(0.301 * 255), 0]  # frame 0, and 300 more


def test_version_1_persistent_buffers(run):
    for buffers in (["kept"], {"kept": {"FLOAT": True}}):
        renderer = run(
            showing(
                "255.0 * IMG_THIS_PIXEL(kept) + 2.0", PERSISTENT_BUFFERS=buffers, PASSES=[{"TARGET": "kept"}]
            )
        )
        renderer.advance(9 / 60)
        assert pixel(renderer) == [20, 20, 20]


def test_a_half_size_pass_and_a_temporary_buffer(run):
    body = """void main() {
        if (PASSINDEX == 0) gl_FragColor = vec4(RENDERSIZE / 255.0, 0.0, 1.0) + IMG_THIS_PIXEL(half_size);
        else gl_FragColor = vec4(IMG_THIS_PIXEL(half_size).rg, RENDERSIZE.x / 255.0, 1.0);
    }"""
    passes = [{"TARGET": "half_size", "WIDTH": "floor($WIDTH / 2.0)", "HEIGHT": "$HEIGHT * $share"}, {}]
    renderer = run(isf(body, PASSES=passes, INPUTS=[{"NAME": "share", "TYPE": "float", "DEFAULT": 0.5}]))
    assert pixel(renderer) == pixel(renderer) == [32, 16, 64]
    renderer.set(share=0.25)
    assert pixel(renderer) == [32, 8, 64]


@pytest.mark.parametrize(
    "expression", ["__import__('os')", "$WIDTH.real", "9**9**9", "'a'", "1/0", "$gone", "(" * 999, "[1]"]
)
def test_a_size_expression_is_only_arithmetic(expression):
    with pytest.raises(InputError, match="cannot work out"):
        side_length(expression, {"WIDTH": 8})


def test_imported_images_and_a_companion_vertex_shader(run, write, tmp_path):
    Image.fromarray(QUADRANTS).save(tmp_path / "logo.png")
    write(
        "shader.vs",
        "varying vec2 flipped;\nvoid main() { vv_vertShaderInit(); flipped = 1.0 - vv_FragNormCoord; }",
    )
    text = isf(
        "varying vec2 flipped;\nvoid main() { gl_FragColor = IMG_NORM_PIXEL(logo, flipped); }",
        IMPORTED={"logo": {"PATH": "logo.png"}},
    )
    assert np.array_equal(corners(run(text).read()), corners(QUADRANTS)[::-1])


def test_old_glsl_and_loose_json(run):
    text = """\ufeff// caf\u00e9\r
    /* { // a comment
        INPUTS: [{"name": "sample", "TYPE": "Float", "DEFAULT": "5",},], "DESCRIPTION": "two
        lines",
    } */
    #version 120
    #define TWICE(x) \\
        (2.0 * x)
    precision mediump float;
    struct Pair { float a, b; };
    float round(float x) { return 40.0; }
    void main() {
        float sum, smooth = TWICE(sample), texture;
        for (int i; i < 3; i++) sum += round(1.0);
        gl_FragData[0] = vec4(vec3(sum, smooth + texture, -pow(-sample, 3.0)) / 255.0, 1.0);
    }"""
    assert pixel(run(text)) == [120, 10, 125]


def test_alpha_is_over_black_unless_asked_for(run):
    text = isf("void main() { if (gl_FragCoord.x > 32.0) discard; gl_FragColor = vec4(1.0, 0.0, 0.0, 0.2); }")
    assert run(text).read()[0, ::63].tolist() == [[51, 0, 0, 255], [0, 0, 0, 255]]
    assert run(text, alpha=True).read()[0, ::63].tolist() == [[255, 0, 0, 51], [0, 0, 0, 0]]
    assert run(toy("9"), alpha=True).read()[0, 0].tolist() == [9, 9, 9, 255]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("/*{\n}*/\nvoid main() {\n  oops;\n}", r"shader\.txt:4: .*oops"),
        ("\n\nvoid mainImage(out vec4 O, vec2 U) { O = oops; }", r"shader\.txt:3: .*oops"),
        ('/*{\n"A": 1\n"B": 2}*/ void main() {}', r"shader\.txt:3: the header"),
        (showing("0", INPUTS=[{"NAME": "a", "TYPE": "flaot"}]), "input a: .*did you mean 'float'"),
        (showing("0", IMPORTED={"a": {"PATH": "gone.png"}}), r"gone\.png"),
        (showing("0", PASSES=[{"TARGET": "a", "WIDTH": "$WIDTH * 9999"}]), "buffer a: .*limit"),
        (showing("a", INPUTS=[{"NAME": "a", "TYPE": "long", "VALUES": [2**32]}]), "input a: .*range"),
        (toy("0", "uniform int a;\nuniform float a;"), r"shader\.txt:2: .*two types"),
        ("/*{}*/", "no main function"),
        ("void other() {}", "no function called main, mainImage or transition"),
    ],
)
def test_errors_name_the_users_file(run, text, message):
    with pytest.raises(InputError, match=message):
        run(text)


def test_shadertoy_uniforms(run):
    renderer = run(
        toy(
            "iResolution.x + iResolution.z, 100.0 * iTime + 60.0 * iTimeDelta, iFrame", "uniform float iTime;"
        )
    )
    renderer.advance(2)
    assert pixel(renderer) == [65, 201, 120]


def test_imouse_signs(run):
    renderer = run(toy("iMouse.x, 100.0 + iMouse.z, 100.0 + iMouse.w"))
    seen = []
    for x, y, down in [(0.5, 0.5, False), (0.25, 0.25, True), (0.5, 0.5, True), (0.75, 0.5, False)]:
        renderer.pointer(x, y, down)
        renderer.advance(1 / 60)
        seen.append(pixel(renderer))
    assert seen == [[0, 100, 100], [16, 116, 124], [32, 116, 76], [32, 84, 76]]


def test_channels_are_upright_images_that_repeat(run):
    renderer = run(
        toy("255.0 * texture(iChannel2, U / iResolution.xy + 1.0)"), params={"iChannel2": QUADRANTS}
    )
    assert np.array_equal(corners(renderer.read()), corners(QUADRANTS))
    assert pixel(run(toy("iChannelResolution[1]"), params={"iChannel1": np.zeros((5, 9))})) == [9, 5, 1]


def test_a_channel_can_be_the_previous_frame(run):
    adding = "255.0 * texelFetch(iChannel0, ivec2(U), 0) + 3.0"
    for renderer in (run(toy(adding), params={"iChannel0": "self"}), run(toy(adding, "// iChannel0: self"))):
        renderer.advance(9 / 60)
        assert pixel(renderer) == [30, 30, 30]


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("float a; // 0.5 [0, 2] How fast", {"default": 0.5, "range": [0, 2], "help": "How fast"}),
        ("float a; // default 0.5, range -1..2", {"default": 0.5, "range": [-1, 2]}),
        ("float a; // default=0.5 min=0 max=2", {"default": 0.5, "range": [0, 2]}),
        ("float a; // 0.5 0 2", {"default": 0.5, "range": [0, 2]}),
        ("float a = 0.5; /* 0 to 2 */", {"default": 0.5, "range": [0, 2]}),
        ("float a = 0.25; // 2 octaves", {"default": 0.25, "help": "2 octaves"}),
        ("float a; // 0.5", {"default": 0.5, "help": ""}),
        ("float a; // 3D depth", {"default": 0, "help": "3D depth"}),
        ("int a; // 3 [1, 8]", {"type": "int", "default": 3, "range": [1, 8]}),
        ("bool a; // true", {"type": "bool", "default": True}),
        ("vec2 a; // 0.1, 0.2 [-1, 1]", {"default": [0.1, 0.2], "range": [[-1, -1], [1, 1]]}),
        ("vec3 a; // #ff8800", {"type": "colour", "default": "#ff8800"}),
        ("float a = 0.5f;", {"default": 0.5}),
        ("float a; // 0.5f [0.f, 2.f]", {"default": 0.5, "range": [0, 2]}),
        ("float a = 1.0 / 4.0 + float(1 / 2) + 0x10;", {"default": 16.25}),
        ("float a = degrees(radians(-2.0 * 0.25)); // [-1, 1]", {"default": -0.5, "range": [-1, 1]}),
        ("float a = determinant(mat2(1)); // 1", {"default": 1}),
        ("vec4 a = vec4(vec2(1e-6f), 2, 3u);", {"default": [1e-6, 1e-6, 2, 3]}),
        ("vec3 tint = vec3(255, 0, 51) / 255.;", {"type": "colour", "default": "#ff0033"}),
        ("vec3 tint = vec3(3, 2, 1);", {"type": "vector", "default": [3, 2, 1]}),
        ("vec3 tint = vec3(1.0, 0.0, 0.0);", {"type": "colour", "default": "#ff0000"}),
    ],
)
def test_an_added_uniform_becomes_a_slider(write, declaration, expected):
    (param,) = LIBRARY.find_definition(str(write("a.glsl", toy("0", f"uniform {declaration}")))).declared
    assert expected.items() <= param.describe().items()


def test_an_initialiser_may_use_constants_and_a_bright_light_takes_a_colour(run):
    renderer = run(toy("tint", "const float K = 7;\nuniform vec3 tint = vec3(K / 2) * 2.0;"))
    assert pixel(renderer) == [7, 7, 7]
    renderer.set(tint="#ff0000")
    assert pixel(renderer) == [1, 0, 0]


def test_an_added_uniform_reaches_the_shader(run):
    renderer = run(toy("a", "uniform float a; // 7 [0, 99]"))
    assert pixel(renderer)[0] == 7
    renderer.set(a=50)
    assert pixel(renderer)[0] == 50


def test_a_reload_keeps_time_parameters_and_feedback(run, write):
    renderer = run(
        COUNTER.replace('"PASSES"', '"INPUTS": [{"NAME": "blue", "TYPE": "float"}], "PASSES"'),
        params={"blue": 1},
    )
    renderer.advance(1)
    before, path = pixel(renderer), write("shader.txt", "/*{}*/ broken")
    with pytest.raises(InputError):
        renderer.reload(frozenset([path]))
    assert pixel(renderer) == before
    inputs = '"INPUTS": [{"NAME": "blue", "TYPE": "float"}, {"NAME": "more", "TYPE": "image"}], "PASSES"'
    write("shader.txt", COUNTER.replace('"PASSES"', inputs).replace("count.g, 0.0", "count.g, blue"))
    renderer.reload(frozenset([path]))
    assert pixel(renderer) == [*before[:2], 255] and "more" in renderer.values


def test_the_starter_draws_a_trail(fx):
    starter = fx(SHADERS / "user/starter.fs", size=(64, 32))
    first = starter.read()[..., 0]
    starter.advance(1)
    assert (starter.read()[..., 0] > 20).sum() > 4 * (first > 20).sum() > 0


@pytest.mark.parametrize("target", ["buffer a", None])
@pytest.mark.slow
def test_glslang_accepts_what_users_shaders_are_wrapped_in(tmp_path, write, target):
    for text in (
        (SHADERS / "user/starter.fs").read_text(),
        toy("iTime + iChannelResolution[1].x, isKeyDown(Key_A), 0", "#iKeyboard\nstruct S { int a[2]; } s;"),
        "vec4 transition(vec2 uv) { return progress * getToColor(uv * ratio); }",
    ):
        (step,) = LIBRARY.find_definition(str(write("a.glsl", text))).load.__self__.steps
        vertex, fragment = sources_of(replace(step, target=target))
        validate(tmp_path, vertex, fragment)
        without_packing = fragment.text.replace("#ifdef GL_ARB_shading_language_packing", "#if 0")
        validate(tmp_path, vertex, SimpleNamespace(text=without_packing))


@pytest.mark.parametrize("rate", [24, 144])
def test_an_event_is_seen_once_at_any_frame_rate(run, rate):
    renderer = run(showing("bang ? 1 : 0", INPUTS=[{"NAME": "bang", "TYPE": "event"}]))
    renderer.set(bang=True)
    seen = []
    for _ in range(4):
        renderer.advance(1 / rate)
        seen.append(pixel(renderer)[0])
    assert seen == [1, 0, 0, 0]


def test_the_base_of_a_power_is_evaluated_once(run):
    assert pixel(
        run(toy("pow(next(), 3.), calls, 0", "float calls; float next() { return ++calls + 1.; }"))
    ) == [8, 1, 0]


def test_a_shadertoy_file_from_another_host(run):
    text = toy("iGlobalTime + iChannelResolution[0].x / 2.0", "// iChannel0: noise\n// iChannel1: unused")
    assert pixel(run(text + "\nvoid main() { mainImage(gl_FragColor, gl_FragCoord.xy); }")) == [128] * 3


def test_isf_audio_has_a_column_for_each_sample_or_bin(run):
    inputs = [{"NAME": "wave", "TYPE": "audio"}, {"NAME": "fft", "TYPE": "audioFFT", "MAX": 2}]
    reads = "IMG_PIXEL(wave, vec2(511.5, 1.5)).b, IMG_PIXEL(fft, vec2(0.5)).r, IMG_PIXEL(fft, vec2(1.5)).g"
    renderer = run(showing(f"200.0 * vec3({reads})", INPUTS=inputs))
    wave, spectrum = np.zeros(2048, "f4"), np.zeros(512, "f4")
    wave[-1], spectrum[:256], spectrum[256:320] = 0.5, 10 ** (-65 / 20), 1
    renderer.player.signals.features = AudioFeatures(wave=wave, spectrum=spectrum)
    assert pixel(renderer) == [150, 100, 50]


def test_a_bias_chooses_a_mipmap_level(run):
    stripes = np.zeros((32, 64, 3), np.uint8)
    stripes[:, 1::2] = 200
    reads = "IMG_NORM_PIXEL(a, vec2(0), 0.0).r, IMG_NORM_PIXEL(a, vec2(0), 1).r, IMG_PIXEL(a, vec2(0), 2.0).r"
    text = showing(f"255.0 * vec3({reads})", INPUTS=[{"NAME": "a", "TYPE": "image"}])
    assert pixel(run(text, params={"a": stripes})) == [0, 100, 100]


def test_named_values_and_int(run):
    inputs = [
        {"NAME": "lamp", "TYPE": "long", "VALUES": ["off", "dim", "on"], "DEFAULT": "on"},
        {"NAME": "mode", "TYPE": "long", "VALUES": [10, "20"], "LABELS": ["a", "b"], "DEFAULT": "b"},
        {"NAME": "count", "TYPE": "int", "DEFAULT": 3, "MIN": 0, "MAX": 4},
    ]
    renderer = run(showing("lamp, mode, count % 2", INPUTS=inputs))
    assert pixel(renderer) == [2, 20, 1]
    renderer.set(lamp="dim")
    assert pixel(renderer)[0] == 1


def test_an_imported_name_that_is_a_target_is_the_target(run):
    body = "void main() { gl_FragColor = PASSINDEX == 0 ? vec4(0, 1, 0, 1) : IMG_THIS_PIXEL(store); }"
    assert pixel(run(isf(body, IMPORTED={"store": {}}, PASSES=[{"TARGET": "store"}, {}]))) == [0, 255, 0]


def test_isf_cube_maps(run, tmp_path):
    for face in range(6):
        Image.new("RGB", (2, 2), (10 * face, 0, 0)).save(tmp_path / f"{face}.png")
    text = showing(
        "255.0 * vec3(textureCube(box, vec3(0, -1, 0)).r, textureCube(sky, vec3(-1, 1, 0.9)).rg)",
        IMPORTED={"box": {"TYPE": "cube", "PATH": [f"{face}.png" for face in range(6)]}},
        INPUTS=[{"NAME": "sky", "TYPE": "cube"}],
    )
    assert pixel(run(text))[0] == 30
    assert pixel(run(text, params={"sky": QUADRANTS})) == [30, 255, 0]  # up and to the left


def test_a_vertex_shader_that_declares_the_hosts_names(run, write):
    write(
        "shader.vs",
        """void isf_vertShaderInit();
        attribute vec2 isf_position;
        uniform int PASSINDEX;
        uniform vec2 RENDERSIZE, spare;
        varying vec2 isf_FragNormCoord;
        float sums[2];
        void main() { isf_vertShaderInit(); }
        void isf_vertShaderInit(void) {
            gl_Position = vec4(isf_position, sums[PASSINDEX], 1.0);
            isf_FragNormCoord = (gl_Position.xy + 1.0) / 2.0 * RENDERSIZE;
        }""",
    )
    assert run(showing("isf_FragNormCoord - 0.5, 0")).read()[0, -1].tolist() == [63, 31, 0, 255]


def test_alpha_that_is_never_written_is_opaque(run, caplog):
    assert pixel(run(isf("void main() { gl_FragColor.rb = vec2(1); gl_FragColor.y = 0.2; }"))) == [
        255,
        51,
        255,
    ]
    assert not caplog.messages


def test_a_wholly_transparent_render_says_so_once(run, caplog):
    with run(isf("void main() { gl_FragColor = vec4(1, 1, 1, TIME); }")) as fading_in:
        fading_in.read()
        fading_in.advance(0.5)
        fading_in.read()
    assert not caplog.messages
    with run(isf("void main() { gl_FragColor = vec4(1, 1, 1, 0); }")) as blank:
        blank.read()
    assert len(caplog.messages) == 1 and "wholly transparent" in caplog.text


@pytest.mark.parametrize("shown", ["gl_FragCoord.xy == vec2(299.5, 7.5) && FRAMEINDEX == 3", "false"])
def test_a_running_shader_is_called_transparent_only_if_no_pixel_ever_showed(run, caplog, shown):
    renderer = run(isf(f"void main() {{ gl_FragColor = vec4({shown}); }}"), size=(300, 200))
    for _ in range(70):
        renderer.advance(1 / 60)
        renderer.draw()
    assert ("wholly transparent" in caplog.text) == (shown == "false")


def test_a_target_that_nothing_reads_is_drawn_once_a_picture(run):
    renderer = run(COUNTER.replace(", {}]", ', {"TARGET": "shown"}]'))
    sizes = []
    with renderer.gpu.shader.hooked(lambda draw: (sizes.append(draw.framebuffer.size), draw.render())):
        renderer.advance(99 / 60)
    assert sizes[::2] == [(1, 1)] * 99 and set(sizes[1::2]) == {(64, 64)}  # each has its search for NaN
    assert pixel(renderer)[0] == 25


@pytest.mark.parametrize(
    ("time", "size", "mouse"),
    [("time", "resolution", "mouse * resolution"), ("u_time", "u_resolution", "u_mouse")],
)
@pytest.mark.parametrize("is_ported", [False, True])
def test_sandbox_and_book_of_shaders_names_are_the_hosts(run, time, size, mouse, is_ported):
    head = f"precision mediump float;\nuniform float {time};\nuniform vec2 {size}, {mouse.split()[0]};\n"
    colour = f"vec4(100.0 * {time}, {mouse}, 0) / 255.0"
    body = f"void main() {{ gl_FragColor = {colour}; }}"
    renderer = run(head + (f"void mainImage(out vec4 c, vec2 p) {{ c = {colour}; }}" if is_ported else body))
    renderer.pointer(0.25, 0.25)
    renderer.advance(2)
    assert pixel(renderer) == [200, 16, 24] and not renderer.values


def test_sandbox_backbuffer_is_clamped_and_surface_position_is_centred(run):
    renderer = run("""uniform sampler2D backbuffer;
        varying vec2 surfacePosition;
        void main() {
            vec4 last = texture2D(backbuffer, vec2(0.5));
            gl_FragColor = vec4(last.r + 2.0 / 255.0, last.a / 5.0, -surfacePosition.x * 64.0 / 255.0, 3.0);
        }""")
    renderer.advance(9 / 60)
    assert pixel(renderer) == [20, 51, 63]


def test_glsl_viewer_textures(run):
    text = """uniform sampler2D u_tex0; uniform vec2 u_tex0Resolution; varying vec2 v_texcoord;
        void main() { gl_FragColor = texture2D(u_tex0, v_texcoord) * u_tex0Resolution.x / 64.0; }"""
    assert np.array_equal(corners(run(text, params={"u_tex0": QUADRANTS}).read()), corners(QUADRANTS))


def test_a_hosts_name_keeps_the_type_that_it_is_declared_with(run):
    declared = "uniform vec2 iResolution; uniform float iFrame, iGlobalTime;\nuniform float resolution; // 7"
    renderer = run(toy("iResolution + iGlobalTime, mod(iFrame, 50.0) + resolution", declared))
    renderer.advance(1)
    assert pixel(renderer) == [65, 33, 17] and list(renderer.values) == ["resolution"]


def test_a_gl_transition_has_the_parameters_of_an_isf_one(run):
    text = """uniform ivec2 steps; // = ivec2(2, 3)
        uniform float a /* = 0.5 */, b /* = 4.0 */;
        uniform bool swap; // = 1
        vec4 transition(vec2 uv) {
            if (uv.y > 0.9) return vec4(vec3(steps.y, a * b * ratio, swap) / 255.0, 1);
            return uv.x < progress ? getToColor(uv) : getFromColor(uv);
        }"""
    images = {"startImage": QUADRANTS, "endImage": np.zeros((3, 3, 3), np.uint8)}
    renderer = run(text, params=images | {"progress": 0})
    assert list(renderer.values) == ["startImage", "endImage", "progress", "steps", "a", "b", "swap"]
    assert pixel(renderer) == [3, 4, 1]
    assert np.array_equal(corners(renderer.read()), corners(QUADRANTS))
    renderer.set(progress=0.5)
    assert np.array_equal(corners(renderer.read()), corners(QUADRANTS) * [[0], [1], [0], [1]])


def test_a_saved_web_page_is_refused_as_one(run):
    with pytest.raises(InputError, match=r"web page.*raw file"):
        run("<!-- saved -->\n<!DOCTYPE html><html>/*{}*/ void main() {}</html>")


def test_an_unset_channel_is_told_of_once(run, caplog):
    text = toy("texture(iChannel1, U)")
    run(text, params={"iChannel1": "noise"})
    assert not caplog.messages
    run(text), run(text)
    assert len(caplog.messages) == 1 and "--set iChannel1=noise" in caplog.text


def test_a_failed_reload_leaves_imported_images_as_they_were(run, write, tmp_path):
    for name in "ab":
        Image.new("RGB", (2, 2), (9, 9, 9)).save(tmp_path / f"{name}.png")
    imported = {name: {"PATH": f"{name}.png"} for name in "ab"}
    renderer = run(showing("255.0 * (IMG_THIS_PIXEL(a) + IMG_THIS_PIXEL(b))", IMPORTED=imported))
    for resized, broken in ("ab", "ba"):
        Image.new("RGB", (3, 3)).save(tmp_path / f"{resized}.png")
        with pytest.raises(InputError):
            renderer.reload(frozenset([write(f"{broken}.png", "broken")]))
        renderer.advance(1)
        assert pixel(renderer) == [18] * 3
