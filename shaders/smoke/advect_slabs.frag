#version 330 core
// Carries the slabs of something that the source gives off and time takes away: smoke, or a flame's heat.
#include "lib/half.glsl"
#include "slabs.glsl"
#include "stage.glsl"

uniform sampler2D slabs;
uniform sampler2D source; // a: what is given off in this tick
uniform sampler2D solid;
uniform sampler2D clouds;
uniform float grain;      // cloud maps to a picture height
uniform vec2 grain_scroll;
uniform float unevenness;
uniform float diffusion;
uniform float gain;
uniform float kept;       // share, a tick
uniform float evaporated; // amount, a tick; fading by a share alone would leave a haze for ever
uniform uint frame;

in vec2 uv;
out vec4 advected;

const float INFLOW_FALLOFF = 25.0;             // for each picture height that the air has come from outside
const vec3 UNEVEN_PARTS = vec3(0.4, 1.0, 1.0); // how much the source varies for all slabs together, and between them

void main() {
    vec2 moved = texture(airflow, uv).xy * step_in_uv, from = uv - moved;
    float inflow = exp(-INFLOW_FALLOFF * length(onStage(from - clamp(from, 0.0, 1.0)))); // the air outside is clear
    advected = max(advectSlabs(slabs, uv, diffusion) * kept - evaporated, 0.0) * inflow;

    // The source's smoke or heat is given off all along the tick's path, or it would come out in ribs.
    float given = 0.0;
    for (float age = 0.125; age < 1.0; age += 0.25) given += 0.25 * pow(kept, age) * texture(source, uv - age * moved).a;
    vec4 uneven = max(1.0 + unevenness * ring(texture(clouds, grain * fromCentre(uv) + grain_scroll).xyz * UNEVEN_PARTS), 0.0);
    advected += gain * given * uneven * uneven;
    advected = ditherToHalf(advected * (1.0 - texture(solid, uv).a), frame);
}
