#version 330 core
// One axis of the halo's blur: a Gaussian with a deviation of three cells.

uniform sampler2D source;
flat in vec2 stride; // one cell, in uv

in vec2 uv;
out vec4 blurred;

// Each tap lies between two cells, and reads both.
const float OFFSETS[4] = float[](1.458, 3.404, 5.352, 7.303);
const float WEIGHTS[4] = float[](0.2333, 0.1359, 0.0514, 0.0126);

void main() {
    blurred = 0.1336 * texture(source, uv);
    for (int i = 0; i < 4; i++) {
        blurred += WEIGHTS[i] * (texture(source, uv + OFFSETS[i] * stride) + texture(source, uv - OFFSETS[i] * stride));
    }
}
