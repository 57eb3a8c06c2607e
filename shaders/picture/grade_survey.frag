#version 330 core
// For one cell of a picture: the sums from which grade_table.frag finds how its tones and warmths are spread.
#include "picture/read.glsl"

in vec2 uv;
out vec4 sums; // of a weight; and by that weight, of each pixel's rank and its square

const int SAMPLES = 8; // each way; so many in all that fine, moving detail does not make the colours flicker

void main() {
    sums = vec4(0.0);
    vec2 cell = vec2(dFdx(uv.x), dFdy(uv.y));
    for (int i = 0; i < SAMPLES * SAMPLES; i++) {
        vec2 offset = (vec2(i % SAMPLES, i / SAMPLES) + 0.5) / float(SAMPLES) - 0.5;
        vec3 colour = sqrt(readPicture(uv + offset * cell).rgb);
        float tone = toneOf(colour), rank = tone + WARMTH * warmthOf(colour);
        sums += tone * (1.02 - tone) * vec4(1.0, rank, rank * rank, 0.0); // black and white show no colour, so they do not count
    }
    sums /= float(SAMPLES * SAMPLES);
}
