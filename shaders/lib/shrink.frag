#version 330 core
// A much smaller copy. Four taps on a rotated grid keep thin lines from flickering in it.

uniform sampler2D source;

in vec2 uv;
out vec4 colour;

void main() {
    vec2 cell = vec2(dFdx(uv.x), dFdy(uv.y));
    vec2 a = cell * vec2(0.125, 0.375), b = cell * vec2(0.375, -0.125);
    colour = 0.25 * (texture(source, uv + a) + texture(source, uv - a) + texture(source, uv + b) + texture(source, uv - b));
}
