#version 330 core
// One axis of the halo's blur: a Gaussian with a deviation of three cells.

uniform sampler2D source;
flat in vec2 stride; // one cell, in uv

in vec2 uv;
out vec4 blurred;

const int REACH = 8;

void main() {
    blurred = vec4(0.0);
    for (int i = -REACH; i <= REACH; i++) {
        blurred += texture(source, uv + float(i) * stride) * (0.1336 * exp(float(-i * i) / 18.0));
    }
}
