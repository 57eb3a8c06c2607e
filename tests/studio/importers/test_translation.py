"""The preprocessor, and what is done to its tokens so that GLSL from the web runs on a desktop driver."""

import re
from pathlib import Path

import numpy as np
import pytest

from demofx import InputError
from demofx.core.paths import SHADERS
from demofx.studio.importers.glsl.code import Code
from demofx.studio.importers.glsl.preprocessor import preprocessed
from demofx.studio.importers.glsl.samplers import sampler_types
from demofx.studio.importers.glsl.tokens import Text
from demofx.studio.importers.glsl.zeroing import zero_variables
from helpers import isf
from shader_texts import pixel, toy


def program(text):
    return preprocessed([Text(Path("a.glsl"), text)], {})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A A + B\n#define B A\nA", "A + A"),
        ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2 * 9 * g"),  # from the C standard's rationale
        ("#define F(x) <x>\n#define G F\nG (G(1)) F", "< < 1 > > F"),
        ("#define F (x)\nF(1)", "( x ) ( 1 )"),
        ("#define F(a, b) b a\nF((1, 2),\n3)", "3 ( 1 , 2 )"),
        ("#define N 2\n#define J(a, b) a ## b\n#define K(a, b) J(a, b)\nJ(v, N) K(v, N) J(, x)", "vN v2 x"),
        ("#define M -1\n-M 1.e-3 0xE+1", "- - 1 1.e-3 0xE + 1"),
        ("#define A 1 /* two\nlines */ 2 \\\n 3\nA __LINE__", "1 2 3 4"),
        ("// hidden \\\r\nby a backslash\r\nseen", "seen"),
        ("#define A 1\nA\n#undef A\nA", "1 A"),
        ("#define F(x) x\nF(\n#if 0\n1\n#else\n2\n#endif\n)", "2"),
        ("#if 0\n#if (\n#else\n#oops\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif", "a"),
        ("#define A\n#if defined A && !defined(B) && 1 + 2 * 3 == 07 && -7 / 2 == -3 | C\na\n#endif", "a"),
    ],
)
def test_the_preprocessor(text, expected):
    assert " ".join(token.text for token in program(text).tokens) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n#if 1", ":2: this #if has no #endif"),
        ("#endif", ":1: #endif has no #if"),
        ("#if 1.5\n#endif", ":1: unexpected '1.5'"),
        ("#define F(a) a\n\nF(1, 2)", ":3: the macro F takes 1"),
        ("#error too small", ":1: #error too small"),
        ("void f() {\n g(;\n}", r":2: this \( is not closed"),
        ("#define F(a) a\n" + "F(" * 200 + ")" * 200, "nest past the limit"),
        ("#define F(a) a ## a\n#define G(a) F(a)\n" + "G(" * 40 + "a" + ")" * 40, "expand past the limit"),
        ("#if " + "(" * 999 + "\n#endif", "nests past the limit"),
        ("{" * 999, "nest past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_errors_have_a_line(text, message):
    with pytest.raises(InputError, match=message):
        Code(program(text))


def test_the_drivers_errors_keep_their_line_through_macros_and_includes(run, write):
    write("lib.glsl", "#define TWICE(x) \\\n (x + x)\n/*\n*/ float f() {\n return TWICE(\n1.0) + LEVEL; }")
    head = '#if 0\n#include "gone.glsl"\n#endif\n#include "lib.glsl"'
    with pytest.raises(InputError, match=r"lib\.glsl:6: .*LEVEL"):
        run(toy("f()", head))
    with pytest.raises(InputError, match=r"shader\.txt:6: .*oops"):
        run(toy("TWICE(oops)", "#define LEVEL 1.0\n" + head))


@pytest.mark.parametrize(
    ("before", "value"),
    [
        (
            "#define T texture\n#define SIZE textureSize",
            "7.0 + 0.0 * T(iChannel0, U) * float(SIZE(iChannel0, 0))",
        ),
        ("#define NAME(a, b) a ## b\nfloat NAME(sam, ple) = 7.0;", "sample"),
        ("#if 0\nfloat round(float x) { return x; }\n#endif", "round(6.7)"),
        ("#define F float\nF fma(F x) { return x; } F noise1(F x) { return x; }", "fma(noise1(7.0))"),
        (
            "vec4 texture2D(sampler2D s, vec2 p) { return 7.0 + 0.0 * texture(s, p); }",
            "texture2D(iChannel0, U)",
        ),
        ("#define N 3.0", "-pow(iTime - 2.0, N) - 1.0"),
        ("float iGlobalTime = 7.0, iChannel3;", "iGlobalTime + iChannel3"),
        ("float elsewhere(); float unused() { return elsewhere(); }", "7"),
        (
            "#define mainImage f(out vec4 O, vec2 U); "
            "void mainImage(out vec4 O, vec2 U) { f(O, U); O *= 7.; } void f",
            "1",
        ),
    ],
)
def test_valid_code_stays_valid(run, before, value):
    assert pixel(run(toy(value, before))) == [7, 7, 7]


def test_main_image_may_be_a_macro(run):
    assert pixel(run("#define mainImage(o, u) o += vec4(u, 1, 0) / 127.5")) == [1, 63, 2]


ZEROED = """
#define F float
struct Inner { vec2 a[2]; bool b; };
struct Outer { Inner inner[2]; mat2 m; } first, second;
const int N = int(1.5 * 2.0);
highp F table[N], total;
void give(out F x, out Outer y) { x += 1.0; y.m[1].x += 1.0; }
F nothing(F x) { if (x > 0.0) return 9.0; }
F count() {
    F a[N], b = a[1] + 1.0, c;
    F[2] d, e;
    Outer f;
    struct { int g; } h;
    a[1] += 1.0; c += 1.0; e[1] += 1.0; f.inner[1].a[1].y += 1.0; h.g++;
    for (F i[2], j; j < 2.0; j++) if (j > 0.0) c += i[0]; else do i[0]++; while (false);
    switch (N) { case 3: F k; k++; c += k; }
    return a[1] + b + c + e[1] + f.inner[1].a[1].y + F(h.g);
}
void main() {
    for (int i; i < 3; i++) total += count();
    F x = 50.0;
    first.m[1].x = 50.0;
    give(x, first);
    gl_FragColor = vec4(vec3(total, x + first.m[1].x, table[2] + second.m[0].x + nothing(TIME)) / 255.0, 1);
}"""


def test_every_variable_starts_at_zero(run):
    assert pixel(run(isf(ZEROED))) == [3 * 8, 2, 0]


def test_zeroing_does_not_depend_on_the_driver():
    code = Code(program(ZEROED))
    written = "".join((zero_variables(code) + code.source().text).split())
    for zeroed in (
        "second.inner[fx_index1].a[fx_index2]=vec2(0);",
        "table[fx_index0]=float(0);",
        "y.m=mat2(0);",
        "f.inner[fx_index1].b=bool(0);",
        "h.g=int(0);",
        "k=float(0);",
        "fx_result=float(0);",
    ):
        assert zeroed in written


def test_structs_that_double_and_double_are_refused(run):
    structs = "struct S0 { int a; };" + "".join(f"struct S{n + 1} {{ S{n} a, b; }};" for n in range(60))
    with pytest.raises(InputError, match="past the limit"):
        run(toy("0", structs + "S60 s;"))


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ("texture(c, p)", None),
        ("texture(c, ray.xz + dot(ray, ray))", None),
        ("texture(c, hit.uv * rays[1][0], 1.0)", None),
        ("texture(c, (ray * 2.0).xy / iResolution.xy)", None),
        ("texture(c, ray == ray ? p : flatten(ray))", None),
        ("textureProj(c, ray)", None),
        ("texture(c, vec3(p, 1))", "samplerCube"),
        ("textureLod(c, reflect(-rays[0], hit.n) * mat3(1), 0.0)", "samplerCube"),
        ("sky(p, c)", "samplerCube"),
        ("texelFetch(c, ivec3(ray), 0)", "sampler3D"),
    ],
)
def test_a_channels_type_is_told_from_its_coordinates(read, expected):
    text = f"""struct Hit {{ vec3 n; vec2 uv; }} hit; vec2 flatten(vec3 p); void sky(vec2 p, samplerCube s);
        void f(vec2 p, vec3 ray, vec3 rays[2]) {{ {read}; }}"""
    assert sampler_types(Code(program(text)), ["c"]).get("c") == expected


@pytest.mark.parametrize("prefix", ["", '#include "user/packing.glsl"'], ids=["the driver's if any", "ours"])
def test_the_packing_functions(run, prefix):
    values = np.array([0, 1, -2.5, 0.1, 0.3337, 65504, 1e-5, -3e-7, 2.0**-14, 1234.567], "f4")
    halves = values.astype("f2")
    checks = [
        f"packHalf2x16(vec2({value:.9e} + iTime, -1)) == {0xBC00_0000 | int(bits)}u"
        f" && unpackHalf2x16({int(bits) << 16}u + uint(iFrame)).y == {float(half):.9e}"
        for value, half, bits in zip(values, halves, halves.view("u2"), strict=True)
    ]
    checks += [
        "packUnorm2x16(vec2(0.2, 7) + iTime) == 0xFFFF3333u && unpackUnorm2x16(0xFFFF0000u) == vec2(0, 1)",
        "packSnorm2x16(vec2(-7, 0.25) + iTime) == 0x20008001u && unpackSnorm2x16(0x7FFF8000u) == vec2(-1, 1)",
    ]
    own_names = "".join(  # or they would clash with the copy that a driver without them is given
        f"#define {name} own_{name}\n"
        for name in re.findall(r"\b(?:fx|FX)_\w+", (SHADERS / "user/packing.glsl").read_text())
    )
    count = " + ".join(f"float({check})" for check in checks)
    assert pixel(run(toy(count, own_names + prefix)))[0] == len(checks)


def test_tanh_is_never_given_a_number_that_could_overflow(run):
    body = "const float k = tanh(0.5); c = vec4(tanh(vec2(1e9, p.x)), k, 1);"
    renderer = run(f"void mainImage(out vec4 c, vec2 p) {{ {body} }}")
    [source] = {one.fragment.text for one in renderer.gpu.shader.programs if "1e9" in one.fragment.text}
    assert source.count("fx_tanh") == 3 and "tanh(clamp(" in source
    assert tuple(renderer.read()[0, -1]) == (255, 255, 118, 255)
