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
    float radii_moved = distance(path.xy, path.zw) / radius;
    // A fast stroke gives more, or it would spread one tick's smoke too thin to see.
    float given = amount * (0.22 + 0.9 * radii_moved);
    // Uneven smoke is what the wind draws out into threads. A fast stroke is more even, to stay in one piece.
    float grain = texture(noise, 0.02 * place / radius + grain_scroll).z;
    float threads = mix(0.08 + 1.8 * exp(-7.0 * grain * grain), 0.6, smoothstep(0.3, 1.5, radii_moved) * 0.9);
    added = vec4(colour, 1.0) * given * threads * brushCover(place, path, radius);
}
