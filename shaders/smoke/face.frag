#version 330 core
// The emitter itself, to be laid over the finished smoke.
#include "mask.glsl"

uniform float pixel; // picture heights
uniform float emitter_light;
uniform bool is_tinted;
uniform vec3 colour; // of the tint
uniform float wind_from; // uv where the wind map starts

in vec2 uv;
out vec4 face;

const float TINT_WHITENESS = 0.35; // how much white is mixed into a tinted emitter, so that it stands out from its smoke

void main() {
    vec4 mask = maskAt(uv + vec2(0.5 * fract(wind_from), 0.0), pixel);
    if (is_tinted) mask.rgb = mask.a * mix(colour / (max3(colour) + 1e-4), vec3(1.0), TINT_WHITENESS);
    face = uv.x < wind_from ? min(emitter_light, 1.0) * mask : vec4(0.0);
}
