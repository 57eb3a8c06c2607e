#version 330 core
// The wind displaces the smoke into itself.
#include "lib/half.glsl"

uniform uint phase;
uniform sampler2D density; // colour times thickness, and thickness
uniform sampler2D wind;
uniform vec2 step_in_uv; // of a wind of one picture height a second
uniform float kept;       // share, a tick
uniform float evaporated; // thickness, a tick; fading by a share alone would leave a haze for ever
uniform float cooled; // share of the way to ash, a tick
uniform vec3 ash;

in vec2 uv;
out vec4 displaced;

void main() {
    vec2 source = uv - texture(wind, uv).xy * step_in_uv;
    vec4 smoke = texture(density, source);
    vec2 inside = min(source, 1.0 - source);
    float left = min(inside.x, inside.y) > 0.0 ? max(kept - evaporated / max(smoke.a, 1e-9), 0.0) : 0.0;
    displaced = ditherToHalf(vec4(mix(smoke.rgb, ash * smoke.a, cooled), smoke.a) * left, phase);
}
