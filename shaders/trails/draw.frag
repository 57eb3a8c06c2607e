#version 330 core
#include "lib/overlay.glsl"

uniform sampler2D earlier; // the canvas at the last two ticks
uniform sampler2D later;
flat in vec2 earlier_shift;
flat in vec2 later_shift;
flat in float between; // 0 to 1
uniform sampler2D halo;
flat in float glow;
flat in float shine;
flat in float exposure;

in vec2 uv;
out uint pixel;

void main() {
    vec4 silk = texture(earlier, uv - earlier_shift);
#ifdef BETWEEN_TICKS
    silk = mix(silk, texture(later, uv - later_shift), between);
#endif
    // Folds outshine the flat of a sheet by more than their share, as they do on real silk.
    float sheer = 0.4 + 0.8 * min(silk.r + silk.g + silk.b, 1.5);
    vec3 light = silk.rgb * sheer + shine * silk.a + glow * texture(halo, uv - later_shift).rgb;
    pixel = finishOverlay(light * exposure, 0.0, 0.3);
}
