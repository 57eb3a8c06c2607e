#version 330 core
// How the slabs' winds differ from the common one. Like a flow in three dimensions seen from the front, the
// difference is not free of divergence: it spreads smoke into veils, and gathers it into folds.
#include "stage.glsl"

uniform sampler2D airflow;
uniform sampler2D noise; // xy: gusts
uniform sampler2D solid;
uniform float strength;  // picture heights a second
uniform float fineness;
uniform float laminar; // how smoothly smoke rises while it is hot, or near the floor
uniform vec4 scroll;

in vec2 uv;
out vec4 shear;

const float SQUEEZE = 0.3; // how much an eddy gathers or spreads, as a share of how much it turns

const vec2 EDDY_SCALES = vec2(0.3, 0.23);     // noise tiles to a picture height, of two layers that never line up
const float SECOND_OFFSET = 0.37;             // tiles; makes the second pair of slabs' eddies unlike the first's
const vec2 LAMINAR_HEAT = vec2(0.02, 0.25);   // the heat from which, and up to which, rising smoke grows calm
const vec2 LAMINAR_HEIGHT = vec2(0.15, 0.65); // the height below which it is calm, and above which it is not
const float STILL_AIR_SHARE = 0.35;           // of the shear, where there is no wind
const float FRONT_LEAD = 0.12;                // the share of the wind by which the front slab runs ahead

vec2 eddies(vec2 place) {
    vec2 curl = texture(noise, place).xy;
    return curl + SQUEEZE * vec2(curl.y, -curl.x);
}

void main() {
    vec2 place = fineness * fromCentre(uv);
    vec4 air = texture(airflow, uv);
    vec4 differences = vec4(
        eddies(EDDY_SCALES.x * place + scroll.xy) + eddies(EDDY_SCALES.y * place.yx + scroll.wz).yx,
        eddies(EDDY_SCALES.x * place + scroll.xy + 0.5) + eddies(EDDY_SCALES.y * place.yx + scroll.wz + SECOND_OFFSET).yx);
    float calm = max(smoothstep(LAMINAR_HEAT.x, LAMINAR_HEAT.y, air.z),
                     1.0 - smoothstep(LAMINAR_HEIGHT.x, LAMINAR_HEIGHT.y, uv.y));
    float stirred = (STILL_AIR_SHARE + min(3.0 * length(air.xy), 1.0)) * (1.0 - laminar * calm);
    shear = strength * stirred * differences + vec4(FRONT_LEAD * air.xy, 0.0, 0.0);
    shear *= 1.0 - min(2.0 * texture(solid, uv).a, 1.0);
}
