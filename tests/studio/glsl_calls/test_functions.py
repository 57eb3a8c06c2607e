"""demofx.testing.glsl calls GLSL functions with NumPy arrays."""

import numpy as np
import pytest

from demofx import InputError
from demofx.testing import glsl

SHAPES = """#version 330 core
#include "lib/math.glsl"
uniform float gain;
uniform vec2 shift = vec2(1.0, 2.0);
uniform mat2 turn;
uniform int steps[3];
uniform sampler2D table;
struct Ray { vec3 origin; float range; bool hit; };
const int TAPS = 3;

float circle(vec2 p, float radius) { return length(p) - radius; }
float size(float x) { return abs(x); }
float size(vec3 v) { return length(v); }
int size(int x) { return -x; }
uint wrapped(uint x) { return x + 1u; }
bvec2 above(ivec2 a, bool flip) { return notEqual(greaterThan(a, ivec2(0)), bvec2(flip)); }
vec3 applied(mat2x3 m, vec2 v) { return m * v; }
mat4 squared(mat4 m) { return m * m; }
float same(float x) { return watch(x); }
vec2 moved(vec2 p) { return gain * (turn * p) + shift + float(steps[2]); }
float parts(float x, out float whole, inout int calls) { calls++; return modf(x, whole); }
Ray further(Ray ray, float by) { return Ray(ray.origin + by, ray.range + by, !ray.hit); }
float total(float weights[TAPS]) { return weights[0] + weights[1] + weights[2]; }
float looked_up(ivec2 at) { return texelFetch(table, at, 0).r; }
float tau() { return TAU * SCALE; }

in vec2 uv;
in float from_a_vertex_shader;
out vec4 colour;
void main() { colour = vec4(circle(uv, from_a_vertex_shader)); }
"""
DICE = np.random.default_rng(0)


@pytest.fixture
def shapes(write, ctx):
    return glsl(write("shapes.glsl", SHAPES), ctx=ctx, defines={"SCALE": 0.5})


@pytest.mark.parametrize("rows", [(), (0,), (1,), (5000,), (3, 7)])
def test_rows_broadcast_as_in_numpy(shapes, rows):
    points = DICE.normal(size=(*rows, 2))
    result = shapes.circle(points, 1)
    assert result.shape == rows and result.dtype == np.float32
    assert result == pytest.approx(np.linalg.norm(points, axis=-1) - 1, abs=1e-5)


def test_every_kind_of_value_goes_both_ways(shapes):
    matrices, vectors = DICE.normal(size=(9, 3, 2)), DICE.normal(size=(9, 2))
    assert shapes.applied(matrices, vectors) == pytest.approx(
        np.einsum("nij,nj->ni", matrices, vectors), abs=1e-5
    )
    assert shapes.squared(big := DICE.normal(size=(2, 4, 4))) == pytest.approx(big @ big, abs=1e-5)
    assert shapes.wrapped([2**32 - 1, 2**31 + 6]).tolist() == [0, 2**31 + 7]
    assert shapes.above([[1, -1], [0, 5]], [False, True]).tolist() == [[True, False], [True, False]]
    assert np.array_equal(shapes.same(odd := [np.nan, -np.inf, 2.0**100]), odd, equal_nan=True)
    assert shapes.total([[1, 2, 3]]).tolist() == [6] and shapes.tau() == pytest.approx(np.pi)
    assert shapes.parts(2.25, calls=4) == (0.25, 2, 5)
    ray = shapes.further({"origin": [1, 2, 3], "range": [0, 1], "hit": True}, by=2)
    assert {key: each.tolist() for key, each in ray.items()} == {
        "origin": [[3, 4, 5]] * 2,
        "range": [2, 3],
        "hit": [False] * 2,
    }


def test_overloads_go_by_shape_and_type_or_by_name(shapes):
    assert shapes.size(-2.0) == 2 and shapes.size(2) == -2 and shapes.size([1.0, 2.0, 2.0]) == 3
    assert shapes.size(np.ones((4, 3))).shape == (4,) and shapes.size([-1.0, 2.0]).tolist() == [1, 2]
    assert shapes["size(float)"]([1, -2, 2]).tolist() == [1, 2, 2]


def test_uniforms(write, ctx, shapes):
    moved = glsl(
        write("b.glsl", SHAPES), ctx=ctx, defines={"SCALE": 1}, turn=[[0, -1], [1, 0]], steps=[0, 0, 10]
    ).moved
    assert moved([1, 0], gain=2, shift=[0, 0]).tolist() == [10, 12]
    assert moved([1, 0], gain=3).tolist() == [11, 15]  # the initialiser is back
    assert shapes.looked_up([[1, 0], [0, 1]], table=np.array([[[1.0], [2.0]], [[3.0], [4.0]]])).tolist() == [
        2,
        3,
    ]


def test_a_second_call_compiles_nothing_and_many_rows_are_one_draw(shapes, ctx, monkeypatch):
    shapes.same(1.0)
    monkeypatch.setattr(ctx, "program", None)
    assert np.array_equal(shapes.same(many := np.arange(1_000_003, dtype="f4")), many)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lib: lib.circel, "did you mean 'circle'"),
        (lambda lib: lib["size(vec2)"], r"overload 'size\(vec2\)'"),
        (lambda lib: lib.circle(np.ones((5, 3)), 1), r"p: it is a vec2, .*\(n, 2\), not \(5, 3\)"),
        (lambda lib: lib.circle(np.ones((5, 2)), np.ones(4)), "5 and 4 rows"),
        (lambda lib: lib.circle([0, 0]), r"takes 2 \(p, radius\), and was given 1"),
        (lambda lib: lib.circle([0, 0], "big"), "radius: it is a float, which cannot take 'big'"),
        (lambda lib: lib.circle([0, 0], 1, gian=1), "did you mean 'gain'"),
        (lambda lib: lib.wrapped(-1), "holds only 0 to"),
        (lambda lib: lib.wrapped(0.5), "cannot take 0.5"),
        (lambda lib: lib.moved([0, 0]), "reads the uniform gain"),
        (
            lambda lib: lib.moved([0, 0], gain=[1, 2], turn=np.eye(2), steps=[1, 2, 3]),
            "uniform gain: .*one value",
        ),
        (lambda lib: lib.further({"origin": [0, 0, 0]}, 1), "needs a dict that has 'range'"),
        (lambda lib: lib.same(np.broadcast_to(0.0, 10**8)), "past the limit"),
    ],
)
def test_mistakes_are_named(shapes, call, message):
    with pytest.raises(InputError, match=message):
        call(shapes)


def test_a_compile_error_has_its_line_and_a_context_of_its_own_works_beside_a_renderer(write, fx):
    renderer, file = fx("marble", size=(8, 8)), write("a.glsl", "\nfloat f(float x) { return y; }")
    before = renderer.read()
    with pytest.raises(InputError, match=r"a\.glsl:2: "):
        glsl(file).f(1.0)
    assert glsl("lib/math.glsl").cube(2.0) == 8 and (renderer.read() == before).all()
