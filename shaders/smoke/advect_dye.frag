#version 330 core
// The wind displaces the dye into itself. Alone the dye is liquid ink; with veils, it gives them their colour.
#include "lib/half.glsl"

uniform sampler2D dye; // colour times thickness, and thickness
uniform sampler2D airflow;
uniform sampler2D source;
uniform sampler2D solid;
uniform vec2 step_in_uv;  // of a wind of one picture height a second
uniform float kept;       // share, a tick
uniform float evaporated; // thickness, a tick; fading by a share alone would leave a haze for ever
uniform float cooled;     // share of the way to ash, a tick
uniform vec3 ash;
uniform uint frame;

in vec2 uv;
out vec4 advected;

void main() {
    // THE TRICK: the wind map displaces the smoke into itself. Each pixel takes what lay one tick upwind of it in
    // the last picture, and the small steps add up to a flow. Fluid solvers call this semi-Lagrangian advection.
    // advect_wind.frag has the other half, which paints the map. slabs.glsl carries the veils in the same way.
    vec2 from = uv - texture(airflow, uv).xy * step_in_uv;
    vec4 carried = texture(dye, from);

    // Then the smoke thins and cools, fresh smoke is added, and obstacles are cleared.
    float left = from == clamp(from, 0.0, 1.0) ? max(kept - evaporated / max(carried.a, 1e-9), 0.0) : 0.0;
    advected = vec4(mix(carried.rgb, ash * carried.a, cooled), carried.a) * left + texture(source, uv);
    advected = ditherToHalf(advected * (1.0 - texture(solid, uv).a), frame);
}
