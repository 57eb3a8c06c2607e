#version 330 core
// Fresh smoke along a stroke.
#include "smoke/brush.glsl"

uniform sampler2D noise; // z: grain
uniform float radius;
uniform float amount;
uniform vec3 colour;
uniform vec2 grain_scroll;

flat in vec4 path;
in vec2 place;
out vec4 added;

void main() {
    // A fast stroke gives more, or it would spread one tick's smoke too thin to see.
    float given = amount * (0.22 + 0.9 * distance(path.xy, path.zw) / radius);
    // Uneven smoke is what the wind draws out into threads.
    float grain = texture(noise, 0.02 * place / radius + grain_scroll).z;
    added = vec4(colour, 1.0) * given * brushCover(place, path, radius) * (0.08 + 1.8 * exp(-7.0 * grain * grain));
}
