#version 330 core
// The mean over each cell of a coarser grid. Every texel counts, so thin lines do not flicker in it.
#include "lib/math.glsl"

uniform sampler2D source;
uniform vec2 cell; // in uv
uniform int taps;  // each way

in vec2 uv;
out vec4 mean;

void main() {
    mean = vec4(0.0);
    int tap = 0;
    vec2 at = vec2(0.5);
    do {
        mean += finiteLight(textureLod(source, uv + (at / float(taps) - 0.5) * cell, 0.0));
        at = at.x + 1.0 < float(taps) ? at + vec2(1.0, 0.0) : vec2(0.5, at.y + 1.0);
    } while (++tap < taps * taps);
    mean /= float(taps * taps);
}
