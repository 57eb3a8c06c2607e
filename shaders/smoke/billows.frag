#version 330 core
// Thick smoke as a body of soft lumps, which the air carries and the light rounds.
#include "lib/math.glsl"
#include "stage.glsl"

uniform sampler2D thickness; // blurred
uniform sampler2D lumps;     // height, and its slope; one picture height across
uniform sampler2D drift;
uniform sampler2D airflow;
uniform sampler2D solid;
uniform float ahead;   // seconds since the last tick
uniform vec4 origins;  // of the two maps of lumps
uniform vec2 widths;   // of the picture, when each map was laid
uniform vec2 sunk;     // of each map: 0 in the middle of its life, and 1 at its ends
uniform vec2 to_light;
uniform float shadow;
uniform float billows;

in vec2 uv;
out vec2 body; // the light on it, and how much it hides

const float HALF_FULL = 1.1;                 // the thickness that counts as half of a solid body
const float SINKING = 1.6;                   // how far a map's lumps are lowered at the ends of its life; their height is 1
const float HANDOVER = 0.15;                 // the difference in height over which one map gives way to the other
const vec2 WOOLLY = vec2(0.8, 2.4);          // the stretch from which, and up to which, lumps are smoothed away
const float MOST_SMOOTHING = 0.8;            // of a lump that is stretched that far
const vec3 FLAT_LUMP = vec3(0.55, 0.0, 0.0); // what it is smoothed to: the mean height, and no slope
const float TO_MIDDLE = 0.012;               // picture heights from a lump's side to its middle, for each unit of slope
const vec2 SHADOW_STEPS = vec2(0.025, 0.08); // picture heights towards the light, of two samples of the thickness
const float LUMP_RELIEF = 0.4;               // how much a lump's slope turns it to the light
const float BODY_RELIEF = 2.2;               // and how much the slope of the whole body does
const float LEVEL_FACING = 0.45;             // `facing` where neither slopes
const float UNSHADED_FACING = 0.6;           // and everywhere when `shadow` is 0
const vec2 TERMINATOR = vec2(-0.3, 1.3);     // the `facing` at which a lump is dark, and fully lit
const float AMBIENT = 0.06;                  // light on the dark side
const float CREASE_LIGHT = 0.35;             // in the creases between lumps; a lump's top gets 1 more
const float CREASE_DEPTH = 0.42;             // thickness that a crease cuts away
const vec2 OUTLINE = vec2(0.1, 0.46);        // the thickness at which the body begins to show, and hides all

float thicknessAt(vec2 place) {
    float mean = dot(texture(thickness, inUv(place)), vec4(0.25));
    return mean / (mean + HALF_FULL);
}

// How far from round each map's lumps have become: the shear in its Jacobian.
vec2 stretchAt(vec2 place, vec4 drifted) {
    const float REACH = 0.04;
    vec4 across = texture(drift, inUv(place + vec2(REACH, 0.0))) - drifted;
    vec4 up = texture(drift, inUv(place + vec2(0.0, REACH))) - drifted;
    vec2 pure = across.xz - up.yw, simple = across.yw + up.xz;
    return sqrt(pure * pure + simple * simple) / REACH;
}

void main() {
    vec2 place = onStage(uv) - texture(airflow, uv).xy * ahead;
    vec4 drifted = texture(drift, inUv(place));
    vec4 on_maps = inUv(place).xyxy * vec4(widths.x, 1.0, widths.y, 1.0) - drifted + origins;

    // One map's lumps swell up through the other's. The one that the air has stretched less has the lead.
    vec3 first = texture(lumps, on_maps.xy).xyz, second = texture(lumps, on_maps.zw).xyz;
    vec2 stretched = stretchAt(place, drifted), lowered = SINKING * sunk + 0.25 * min(stretched, 2.0);
    float share = smoothstep(-HANDOVER, HANDOVER, first.x - second.x + lowered.y - lowered.x);
    // Lumps that are drawn out would look like wool, so they are smoothed away.
    float smoothing = MOST_SMOOTHING * smoothstep(WOOLLY.x, WOOLLY.y, mix(stretched.y, stretched.x, share));
    vec3 lump = mix(mix(second, first, share), FLAT_LUMP, smoothing);

    // Each lump takes the thickness at its own middle, so that the outline is made of whole lumps.
    place += TO_MIDDLE * lump.yz;
    float here = thicknessAt(place);
    float near = thicknessAt(place + SHADOW_STEPS.x * to_light), far = thicknessAt(place + SHADOW_STEPS.y * to_light);
    float facing = LEVEL_FACING - LUMP_RELIEF * dot(lump.yz, to_light) + BODY_RELIEF * (here - near);
    float lit = smoothstep(TERMINATOR.x, TERMINATOR.y, mix(UNSHADED_FACING, facing, min(shadow, 1.0)));
    lit /= 1.0 + 4.0 * shadow * far * near;
    body.x = (AMBIENT + lit) * (CREASE_LIGHT + lump.x);
    body.y = billows * smoothstep(OUTLINE.x, OUTLINE.y, here - CREASE_DEPTH * (1.0 - lump.x));
    body.y *= 1.0 - texture(solid, uv).a;
}
