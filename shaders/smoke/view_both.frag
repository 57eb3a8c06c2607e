#version 330 core
// The middle half of the stage twice, so that neither side is squeezed.
#include "smoke/views.glsl"

in vec2 uv;
out uint pixel;

void main() {
    uint smoke = smokeView(uv + vec2(0.25, 0.0)), air = windView(uv - vec2(0.25, 0.0));
    pixel = uv.x < 0.5 ? smoke : air;
}
