#version 330 core
// The picture lies between the last two ticks, each carried along to where it is by now.
// The canvas itself is made by sweep.vert, which adds the curves, and flow.frag, which scrolls and blurs them.

uniform sampler2D earlier; // the canvas at the last two ticks
uniform sampler2D later;
uniform vec2 earlier_shift;
uniform vec2 later_shift;
uniform float between; // the share of the way from one to the other
uniform sampler2D halo;
uniform float glow;
uniform float shine;
uniform float exposure;

in vec2 uv;
out vec4 light;

const float FAINT_GAIN = 0.4;     // what the faintest silk is multiplied by
const float FOLD_GAIN = 0.8;      // gain added for each unit of the silk's red, green and blue together
const float BRIGHTEST_FOLD = 1.5; // the sum of red, green and blue past which the gain stops growing
const float HALO_GAIN = 0.6;      // the halo's brightness at glow 1

// Folds outshine the flat of a sheet by more than their share, as they do on real silk.
float foldGain(vec3 silk) {
    return FAINT_GAIN + FOLD_GAIN * min(silk.r + silk.g + silk.b, BRIGHTEST_FOLD);
}

void main() {
    vec4 silk = texture(earlier, uv - earlier_shift);
    if (between > 0.0) silk = mix(silk, texture(later, uv - later_shift), between);
    vec3 halo_light = HALO_GAIN * glow * texture(halo, uv - later_shift).rgb;
    vec3 sheet = silk.rgb * foldGain(silk.rgb) + shine * silk.a + halo_light;
    light = vec4(sheet * exposure, 0.0);
}
