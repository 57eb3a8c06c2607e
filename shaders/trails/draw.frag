#version 330 core
#include "lib/overlay.glsl"

uniform sampler2D earlier; // the canvas at the last two ticks
uniform sampler2D later;
flat in vec2 earlier_shift;
flat in vec2 later_shift;
flat in float between; // 0 to 1
uniform sampler2D halo;
flat in float glow;
flat in float exposure;

in vec2 uv;
out uint pixel;

void main() {
    vec3 silk = mix(texture(earlier, uv - earlier_shift).rgb, texture(later, uv - later_shift).rgb, between);
    pixel = finishOverlay((silk + glow * texture(halo, uv - later_shift).rgb) * exposure, 0.0, 0.25);
}
