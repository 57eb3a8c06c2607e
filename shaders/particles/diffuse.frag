#version 330 core
// One tick of the scent: a small blur, and a fade.

uniform sampler2D scent;
uniform float fade, time_step;
uniform vec2 resolution;

in vec2 uv;
out vec4 next;

void main() {
    vec2 offset = 0.3 / resolution; // each read is between texels, so four of them blend nine
    next = texture(scent, uv + offset) + texture(scent, uv + vec2(offset.x, -offset.y));
    next += texture(scent, uv - offset) + texture(scent, uv - vec2(offset.x, -offset.y));
    next *= 0.25 * exp(-fade * time_step);
}
