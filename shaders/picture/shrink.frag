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
    for (int y = 0; y < taps; y++) {
        for (int x = 0; x < taps; x++) {
            vec2 offset = (vec2(x, y) + 0.5) / float(taps) - 0.5;
            mean += finiteLight(textureLod(source, uv + offset * cell, 0.0));
        }
    }
    mean /= float(taps * taps);
}
