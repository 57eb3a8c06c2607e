#version 330 core
// How much of a layer lies near each place in the picture, as seen from a little above.
#include "lib/math.glsl"

uniform sampler2D layer; // with mipmaps
uniform vec2 centre;     // these two are as in layer.frag
uniform mat2 to_layer;
uniform float texels;    // of the layer, in a picture's height
uniform float aspect;

in vec2 uv;
out vec4 shade;

const float RADIUS = 0.045, DROP = 0.008; // of the picture's shorter side
const float TAPS = 32.0;

void main() {
    float side = min(aspect, 1.0), level = log2(max(0.3 * RADIUS * side * texels, 1.0)), sum = 0.0;
    for (float tap = 0.5; tap < TAPS; tap++) { // a sunflower's seeds, of which the outer ones count for less
        vec2 offset = RADIUS * tap / TAPS * vec2(cos(2.4 * tap), sin(2.4 * tap)) + vec2(0.0, DROP);
        vec2 place = to_layer * (uv + offset * side / vec2(aspect, 1.0) - centre) + 0.5;
        vec2 inside = clamp(min(place, 1.0 - place) / fwidth(place) * 0.3 + 0.5, 0.0, 1.0);
        vec4 there = textureLod(layer, place, level);
        sum += max(there.a, max3(there.rgb)) * inside.x * inside.y * (1.0 - tap / TAPS);
    }
    shade = vec4(2.0 * sum / TAPS);
}
