#version 330 core
// The wind displaces the smoke into itself.
#include "smoke/stage.glsl"

uniform sampler2D density; // colour times thickness, and thickness
uniform sampler2D wind;
uniform float kept;   // a tick
uniform float cooled; // share of the way to ash, a tick
uniform vec3 ash;

in vec2 uv;
out vec4 displaced;

const float EVAPORATED = 4e-4; // thickness; fading by a share alone would leave a haze for ever

void main() {
    vec2 source = uv - inUv(texture(wind, uv).xy * STEP);
    vec4 smoke = texture(density, source);
    vec2 inside = min(source, 1.0 - source);
    float left = min(inside.x, inside.y) > 0.0 ? max(kept - EVAPORATED * (1.0 - kept) * 100.0 / (smoke.a + 1e-9), 0.0) : 0.0;
    displaced = vec4(mix(smoke.rgb, ash * smoke.a, cooled), smoke.a) * left;
}
