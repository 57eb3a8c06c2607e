"""Projects in each saved form, against values worked out from the site's behaviour."""

import io
import json
import struct
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from demofx import InputError, Renderer
from demofx.core.effect.inputs import AudioFeatures
from demofx.studio import limits
from demofx.studio.importers.formats import read_shader_definition
from demofx.studio.importers.sniffing import is_companion, is_shader, project_file
from demofx.studio.importers.stand_ins import STAND_INS
from helpers import QUADRANTS, corners
from shader_texts import buffer, channel, pixel, project, storing, tab, toy

FIRST, SECOND, THIRD = (f"texelFetch(iChannel{index}, ivec2(0), 0).r" for index in range(3))
COUNTING = [
    tab("Image", toy(FIRST), buffer(0, "A")),
    tab("Common", "#define STEP 3.0"),
    tab("Buffer A", storing(f"{FIRST} + STEP"), buffer(0, "A")),
]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, text in files.items():
            archive.writestr(zipfile.ZipInfo(name), text, method)
    return data.getvalue()


def frames(renderer, count):
    seen = [pixel(renderer)]
    for _ in range(count - 1):
        renderer.advance(1 / 60)
        seen.append(pixel(renderer))
    return seen


EXPORT = project(*COUNTING)
FROM_THE_API = EXPORT.replace('"4dXGR8"', "257").replace(
    '"type": "buffer", "filepath"', '"ctype": "buffer", "src"'
)
TABS = {f"toy/{one['name']}.glsl": one["code"] for one in COUNTING}
FORMS = {
    "export.json": EXPORT,
    "api.json": f'{{"Shader": {FROM_THE_API}}}',
    "list.json": f"\ufeff[{EXPORT}, {{}}]",
    "profile.json": f'{{"userName": "a", "shaders": [{EXPORT}]}}',
    "plug-in.zip": zipped({"readme.txt": "", "abc.json": EXPORT}),
    "tabs.zip": zipped(TABS),
}


@pytest.mark.parametrize("name", [*FORMS, "toy", "toy/Image.glsl"])
def test_every_saved_form_opens(fx, write, tmp_path, name):
    for file, content in (FORMS | TABS).items():
        write(file, content)
    assert is_shader(tmp_path / name)
    assert frames(fx(tmp_path / name, size=(8, 8)), 3) == [[3] * 3, [6] * 3, [9] * 3]


def test_a_buffer_sees_this_frame_of_those_before_it_and_the_last_frame_of_the_rest(run):
    renderer = run(
        project(
            tab("Image", toy(f"{FIRST}, {SECOND}, {THIRD}"), buffer(0, "A"), buffer(1, "B"), buffer(2, "D")),
            tab("Buffer A", storing(FIRST), buffer(0, "B")),
            tab("Buffer B", storing("10 + iFrame")),
            tab("Buffer D", storing(f"{FIRST} + 100.0"), buffer(0, "B")),
        )
    )
    assert frames(renderer, 3) == [[0, 10, 110], [10, 11, 111], [11, 12, 112]]


def test_frame_0_runs_once_on_zeros_and_buffers_hold_32_bits(run):
    last = "texelFetch(iChannel0, ivec2(U), 0)"
    state = storing(f"iFrame == 0 ? {last} + vec4(1e7, -5, iTime, {last}.a + 2.0) : {last} + 1.0")
    shown = toy(f"{last}.r - 1e7, {last}.g, {last}.b + {last}.a")
    renderer = run(project(tab("Image", shown, buffer(0, "A")), tab("Buffer A", state, buffer(0, "A"))))
    renderer.advance(1)
    assert pixel(renderer) == pixel(renderer) == [60, 55, 122]


def test_a_discarded_pixel_of_a_buffer_keeps_what_it_had(run):
    once = "void mainImage(out vec4 O, vec2 U) { if (iFrame > 1) discard; O = vec4(9); }"
    renderer = run(project(tab("Image", toy(FIRST), buffer(0, "A")), tab("Buffer A", once)))
    renderer.advance(1)
    assert frames(renderer, 2) == [[9] * 3] * 2


def test_buffers_that_keep_nothing_need_no_ticks(run):
    renderer = run(project(tab("Image", toy(FIRST), buffer(0, "A")), tab("Buffer A", storing("iTime"))))
    renderer.advance(200)
    assert pixel(renderer)[0] == 200 and not renderer.feedback


@pytest.mark.parametrize("kind", ["buffer", "texture"])
@pytest.mark.parametrize(
    ("samplers", "read", "expected"),
    [
        (
            [{"filter": "nearest"}, {"filter": "linear"}],
            "textureLod({}, vec2(0.75 / 64.0, 0.5), 0.0)",
            [0, 50],
        ),
        (
            [{"filter": "linear"}, {"filter": "mipmap"}],
            "textureLod({}, vec2(0.5 / 64.0, 0.5), 1.0)",
            [0, 100],
        ),
        (
            [{"filter": "linear", "wrap": "clamp"}, {"filter": "linear", "wrap": "repeat"}],
            "texture({}, vec2(64.5 / 64.0, 0.5))",
            [200, 0],
        ),
    ],
)
def test_each_input_has_its_own_filter_and_wrap(run, tmp_path, kind, samplers, read, expected):
    Image.fromarray(np.tile(np.uint8([0, 200]), (32, 32))).save(tmp_path / "stripes.png")
    inputs = [
        channel(index, kind, "/media/a/stripes.png", "4dXGR8", **one) for index, one in enumerate(samplers)
    ]
    shown = toy(f"255.0 * vec2({read.format('iChannel0')}.r, {read.format('iChannel1')}.r), 0")
    stripes = tab("Buffer A", storing("mod(floor(U.x), 2.0) * 200.0 / 255.0"))
    assert pixel(run(project(tab("Image", shown, *inputs), stripes)))[:2] == expected


@pytest.mark.parametrize(("vflip", "order"), [("true", [0, 1, 2, 3]), ("false", [2, 3, 0, 1])])
def test_an_image_is_upright_only_with_vflip(run, tmp_path, caplog, vflip, order):
    (tmp_path / "media/a").mkdir(parents=True)
    Image.fromarray(QUADRANTS).save(tmp_path / "media/a/q.png")
    shown = toy("255.0 * texture(iChannel0, U / iResolution.xy)")
    renderer = run(project(tab("Image", shown, channel(0, "texture", "/media/a/q.png", vflip=vflip))))
    assert np.array_equal(corners(renderer.read()), corners(QUADRANTS)[order]) and not caplog.messages


def test_a_channel_with_no_input_is_black(run):
    shown = toy("texture(iChannel0, U).r, texture(iChannel1, U.xyy).g, iChannelResolution[0].x")
    assert pixel(run(project(tab("Image", shown)))) == [0, 0, 0]


KEY_ROWS = ", ".join(f"texelFetch(iChannel0, ivec2(65, {row}), 0).r" for row in range(3))


@pytest.mark.parametrize(
    "text",
    [
        project(tab("Image", toy(KEY_ROWS), channel(0, "keyboard"))),
        toy(KEY_ROWS, "// iChannel0: keyboard"),
        toy("isKeyDown(Key_A), isKeyPressed(Key_A), isKeyToggled(Key_A)", "#iKeyboard"),
    ],
    ids=["json", "comment", "vscode"],
)
def test_the_keyboard_is_held_pressed_and_toggled(run, text):
    renderer, seen = run(text), []
    for down in (False, True, True, False, True):
        renderer.key(65, down)
        renderer.advance(1 / 60)
        seen.append(pixel(renderer))
    assert seen == [[0, 0, 0], [1, 1, 1], [1, 0, 1], [0, 0, 1], [1, 1, 0]]
    assert renderer.mixer.scenes.current.effect.reads_keys


def test_a_buffer_sees_a_press_on_one_tick(run):
    presses = storing(f"{SECOND} + texelFetch(iChannel0, ivec2(32, 1), 0).r")
    renderer = run(project(COUNTING[0], tab("Buffer A", presses, channel(0, "keyboard"), buffer(1, "A"))))
    for _ in range(3):
        renderer.key(32)
        renderer.advance(1 / 24)
        renderer.key(32, False)
    assert pixel(renderer)[0] == 3


def test_the_sound_texture(run):
    shown = toy(f"255.0 * vec2({FIRST}, texelFetch(iChannel0, ivec2(1), 0).r), iChannelResolution[0].x / 4.0")
    heard = AudioFeatures(wave=np.full(2048, -0.5, "f4"), spectrum=np.full(512, 1e-3, "f4"))  # -60 dB
    for renderer in (
        run(project(tab("Image", shown, channel(0, "mic")))),
        run(shown, params={"iChannel0": "audio"}),
    ):
        assert pixel(renderer) == [0, 128, 128]
        renderer.player.signals.features = heard
        renderer.advance(1 / 60)
        assert pixel(renderer) == [int(255 * 40 / 70), 64, 128]


def test_a_cube_map_and_a_volume_beside_the_file(run, write, tmp_path):
    for face, name in enumerate(["sky", *(f"sky_{face}" for face in range(1, 6))]):
        Image.fromarray(np.uint8([[10 * face] * 2, [99] * 2])).save(tmp_path / f"{name}.png")
    write("fog.bin", b"BIN\n" + struct.pack("<3IBBH", 1, 2, 3, 1, 0, 0) + bytes(range(6)))
    reads = "texture(iChannel0, vec3(-1, 0.5, 0)).r, texture(iChannel0, vec3(0, 0.5, -1)).r"
    shown = toy(f"255.0 * vec3({reads}, texelFetch(iChannel1, ivec3(0, 1, 2), 0).r)")
    inputs = (
        channel(0, "cubemap", "/media/a/sky.png", filter="nearest"),
        channel(1, "volume", "/media/a/fog.bin"),
    )
    assert pixel(run(project(tab("Image", shown, *inputs)))) == [10, 50, 5]


def test_a_panorama_becomes_a_cube_map_the_right_way_round(run):
    direction = "vec3(U / iResolution.xy - 0.5, 0.3)"
    renderer = run(toy(f"255.0 * texture(iChannel0, {direction})"), params={"iChannel0": QUADRANTS})
    assert np.array_equal(corners(renderer.read()), corners(QUADRANTS))


def test_stand_ins_have_the_sites_sizes_and_are_told_of_once(run, caplog):
    inputs = [
        channel(0, "texture", "/media/a/0a405623ff.png"),
        channel(1, "cubemap", "/media/a/0681c014ff.png"),
        channel(2, "volume", "/media/a/27012b4eff.bin"),
        channel(3, "video", "/media/a/clip.webm"),
    ]
    sizes = "iChannelResolution[0].x + iChannelResolution[1].y, iChannelResolution[2].z"
    shown = toy(f"U.x < 1.0 ? vec3({sizes}, 0) : 255.0 * texture(iChannel3, U / iResolution.xy).rgb")
    renderer = run(project(tab("Image", shown, *inputs)))
    first = renderer.read()
    renderer.advance(1)
    renderer.reload(renderer.files)
    assert pixel(renderer) == [128, 32, 0] and not np.array_equal(renderer.read(), first)
    assert len(caplog.messages) == 1 and "0a405623ff.png" in caplog.text and "clip.webm" in caplog.text


@pytest.mark.slow
def test_the_stand_ins_keep_what_shaders_rely_on():
    made = {keyword: stand_in.make() for keyword, stand_in in STAND_INS.items()}
    assert all(texels.dtype == np.uint8 and texels.any() for texels in made.values())
    assert np.array_equal(np.roll(made["our noise"][..., 0], (17, 37), (0, 1)), made["our noise"][..., 1])
    assert sorted(made["our bayer matrix"].ravel()) == list(range(0, 256, 4))
    letter = made["our font"][4 * 64 : 5 * 64, 64:128]  # A
    assert (letter[..., 0] > 127).any() and np.array_equal(letter[..., 0] > 127, letter[..., 3] < 128)


@pytest.mark.parametrize("source", ["../secret.png", "{}/secret.png", "link.png", "shader.png"])
def test_a_path_in_a_project_stays_in_its_folder(write, tmp_path, source):
    Image.new("RGB", (1, 1)).save(tmp_path / "secret.png")
    write("toy/shader.png", toy("0", "// iChannel0: ../secret.png"))
    (tmp_path / "toy/link.png").symlink_to(tmp_path / "secret.png")
    text = project(tab("Image", toy(FIRST), channel(0, "texture", source.format(tmp_path))))
    assert read_shader_definition(write("toy/a.json", text)).defaults == {"iChannel0": "our photo"}


def test_code_in_a_json_or_a_zip_names_no_file(write):
    secret = write("secret.glsl", toy("1"))
    including = f'#include "{secret}"'
    for content in (project(tab("Image", including)), zipped({"Image.glsl": including})):
        with pytest.raises(InputError, match="#include cannot be used here"):
            read_shader_definition(write("toy/a", content))
    naming = toy(f"{FIRST} + {SECOND}", f'// iChannel0: {secret}\n#iChannel1 "file://{secret}"')
    definition = read_shader_definition(write("toy/a.zip", zipped({"Image.glsl": naming})))
    assert definition.defaults == {"iChannel0": "landscape", "iChannel1": "our photo"}


def test_a_sound_tab_is_skipped_with_a_notice(run, caplog):
    assert pixel(run(project(*COUNTING, tab("Sound", "#broken"))))[0] == 3
    assert len(caplog.messages) == 1 and "Sound tab" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (EXPORT.replace("3.0", "3.0\\noops oops;"), r"\[Common\]:2: "),
        (project(COUNTING[0], tab("Buffer A", "\n\n" + storing("oops"))), r"\[Buffer A\]:3: .*oops"),
        (project(COUNTING[0], tab("Buffer A", "")), r"\[Buffer A\]: .*no mainImage"),
        (project(*COUNTING, tab("Cube A", "")), "Cube A tab"),
        (project(*COUNTING[1:]), "no Image tab"),
        ('{"Error": "Shader not found"}', "Shader not found"),
        ('{"a": 1}', "not a Shadertoy project"),
        ('{"a": ' + "[" * 99_999, "not valid JSON"),
        (zipped({"a.txt": ""}), "no Shadertoy project"),
        (zipped({"a.json": EXPORT}, zipfile.ZIP_BZIP2), "another method"),
        (zipped({"a.json": " " * (limits.PROJECT_BYTES + 1)}), "unpacks past the limit"),
        (zipped(dict.fromkeys(map(str, range(limits.ZIP_ENTRIES + 1)), "")), "past the limit of 1,000"),
        (project(tab("Image", " " * (limits.SHADER_BYTES + 1))), "past the limit"),
        (EXPORT + " " * limits.PROJECT_BYTES, "past the limit"),
    ],
    ids=lambda value: value if len(value) < 35 else "",
)
def test_a_refusal_names_the_tab_or_the_cause(run, content, message):
    with pytest.raises(InputError, match=message):
        run(content)


def test_a_folder_is_wired_by_comments_and_any_tab_reloads(fx, write):
    common = write("common.glsl", "#define STEP 1.0")
    first = write("bufferA.glsl", "// iChannel0: self\n" + storing(f"{FIRST} + STEP"))
    second = write("Buf B.frag", "// iChannel1: Buffer A (counts), nearest\n" + storing(f"2.0 * {SECOND}"))
    image = write("Image.glsl", toy(f"{FIRST}, {SECOND}, 0", "// iChannel0: BufA\n// iChannel1: Buffer B"))
    renderer = fx(image.parent, size=(8, 8))
    assert frames(renderer, 2) == [[1, 2, 0], [2, 4, 0]] and {common, first, second, image} <= renderer.files
    renderer.reload(frozenset([write("common.glsl", "#define STEP 10.0")]))
    assert frames(renderer, 2) == [[2, 4, 0], [12, 24, 0]]
    renderer.set(iChannel0="Buffer B")
    assert pixel(renderer) == [24, 24, 0]


@pytest.mark.parametrize(
    ("buffers", "image", "message"),
    [
        ("AB", toy(FIRST), 'Image.glsl: .*"// iChannel0: Buffer A"'),
        ("AB", toy(f"{FIRST} + {SECOND}", "// iChannel0: Buffer A"), '"// iChannel1: Buffer B"'),
        ("A", toy(SECOND), '"// iChannel1: Buffer A"'),
        ("", toy(FIRST, "\n// iChannel0: Buffer C"), "Image.glsl:2: .*Buffer C, which is missing"),
        ("", "uniform sampler2D u_buffer0; void main() {}", "glslViewer's buffers"),
    ],
)
def test_no_stock_picture_takes_a_buffers_place(write, buffers, image, message):
    for letter in buffers:
        write(f"Buffer {letter}.glsl", storing("0"))
    with pytest.raises(InputError, match=message):
        read_shader_definition(write("Image.glsl", image))


def test_projects_are_told_from_folders_of_shaders(write, tmp_path):
    names = ["Image.glsl", "Common.glsl", "Buffer A.glsl", "Sound.glsl", "a.vs", "a.fs"]
    files = [write(f"toy/{name}", toy("0")) for name in names]
    assert list(map(is_companion, files)) == [False, True, True, True, True, False]
    assert project_file(tmp_path / "toy") == files[0]
    write("bank/Image.fs", "/*{}*/ void main() {}")
    assert not is_companion(write("bank/sound.glsl", toy("0")))
    assert project_file(tmp_path / "bank") is None and not is_shader(tmp_path / "bank")
    assert not is_shader(write("other.json", '{"a": "mainImage"}'))


def test_vs_code_directives(run, write):
    counter = write(
        "passes/count.glsl",
        '#iChannel0 "self"\n#iUniform int by = 2 in { 0, 9 }\n' + storing(f"{FIRST} + float(by)"),
    )
    head = """#iChannel7 "file://passes/count.glsl" // a pass
        #iChannel7::WrapMode "Clamp"
        #iUniform color3 ink = color3(0.0, 0.2, 1.0)
        #iUniform vec2 place = vec2(1.5) in { 0.0, 5.0 } step 0.5"""
    renderer = run(toy("texture(iChannel7, U).r, 100.0 * ink.g, 2.0 * place.y", head))
    assert frames(renderer, 2) == [[2, 20, 3], [4, 20, 3]] and counter in renderer.files
    params = renderer.scene.definition.params
    assert params["ink"].kind == "colour" and params["by"].allowed() == {"range": [0, 9]}


def test_vs_code_shaders_may_feed_each_other(run, write):
    write("other.glsl", '#iChannel0 "file://shader.txt"\n' + storing(f"{FIRST} + 2.0 / 255.0"))
    assert frames(run(toy(f"255.0 * {FIRST}", '#iChannel0 "file://other.glsl"')), 2) == [[2] * 3, [4] * 3]


VOCABULARY = """# #define #if #else #endif #include #iUniform #iChannel0 "self" :: ## defined
    ( ) { } [ ] ; , = . a b 1 float vec3 struct for if else do return out uniform layout sampler2D void
    main mainImage transition texture iChannel0 pow /* */ // \\ \0 é"""
WORDS = ["\n", "\n", *VOCABULARY.split()]
KEYS = "renderpass Shader shaders info name type ctype code inputs outputs id channel src sampler filter"
JSON_WORDS = st.sampled_from(
    [*KEYS.split(), "buffer", "image", "cubemap", "volume", "", "\ud800", "a\0.png", "/", ".png"]
)
JSON_JUNK = st.recursive(
    st.none() | st.integers(0, 3) | JSON_WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(JSON_WORDS, inner, max_size=3),
    max_leaves=5,
)


def opens_or_is_refused(ctx, path):
    try:
        with Renderer(path, ctx=ctx, size=(4, 4)) as renderer:
            assert renderer.read().shape == (4, 4, 4)
    except InputError as error:
        assert path.name in str(error) and "\n" not in str(error)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(WORDS), max_size=12), st.sampled_from(["{}\n", "void f() {{ {} }}", "f({})"]))
def test_junk_code(write, words, frame):
    with suppress(InputError):
        assert read_shader_definition(write("a.glsl", toy(FIRST, frame.format(" ".join(words))))).files


@pytest.mark.slow
@settings(max_examples=60)
@given(st.data())
def test_json_of_the_wrong_shape(ctx, write, data):
    document = json.loads(project(tab("Image", toy(FIRST), channel(0, "texture", "a.png")), *COUNTING[1:]))
    image, _, counter = document["renderpass"]
    table = data.draw(st.sampled_from([document, image, counter, *image["inputs"], *counter["outputs"]]))
    table[data.draw(st.sampled_from([*table, "src", "ctype"]))] = data.draw(JSON_JUNK)
    opens_or_is_refused(ctx, write("a.json", json.dumps(document)))


@settings(max_examples=150)
@given(st.sampled_from(["plug-in.zip", "tabs.zip"]), st.data())
def test_damaged_zips(write, name, data):
    content = bytearray(FORMS[name])
    for _ in range(3):
        content[data.draw(st.integers(4, len(content) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert read_shader_definition(write(name, bytes(content))).files
    except InputError as error:
        assert name in str(error)


@pytest.mark.parametrize(
    ("mode", "expected"), [("Clamp", [200, 0]), ("Repeat", [0, 200]), ("Mirror", [200, 0])]
)
def test_each_wrap_mode_of_a_directive(still, write, tmp_path, caplog, mode, expected):
    Image.fromarray(np.uint8([[0, 0, 200, 200]])).save(tmp_path / "a.png")
    directives = f'#iChannel0 "file://a.png"\n#iChannel0::WrapMode "{mode}"\n'
    reads = ", ".join(f"texture(iChannel0, vec2({u}, 0.5)).r" for u in (1.25, -0.25, 1.75))
    shown = still(write("a.glsl", directives + toy(f"255.0 * vec3({reads})")), size=(4, 4))
    assert shown[0, 0, :3].tolist() == [*expected, 0 if mode == "Mirror" else 200] and not caplog.messages


def test_a_comment_may_name_a_file_with_a_space(write, tmp_path):
    Image.new("RGB", (1, 1)).save(photo := tmp_path / "my photo.png")
    assert read_shader_definition(write("a.glsl", toy(FIRST, "// iChannel0: my photo.png"))).defaults == {
        "iChannel0": str(photo)
    }
