// The lamps as iron torches that lean out from the wall. Each part is its light, and how much shows through it.
#include "ray.glsl"

// How far a ray passes from a segment, and where: along the ray, and from 0 to 1 along the segment.
vec3 passSegment(vec3 origin, vec3 heading, vec3 start, vec3 end) {
    vec3 from = start - origin, span = end - start;
    vec3 from_across = from - heading * dot(from, heading), span_across = span - heading * dot(span, heading);
    float share = saturate(-dot(from_across, span_across) / dot(span_across, span_across));
    return vec3(length(from_across + share * span_across), dot(from + share * span, heading), share);
}

const float FLAME_HEIGHT = 0.24;            // lengths are in radii of the tube
const float FLAME_RADIUS = 0.05;            // of the teardrop, before it tapers
const float FLAME_EDGE = 0.008;             // over which the flame's outline fades
const float EDGE_BURN = 0.35;               // brightness at the outline
const float BURN_GAIN = 22.0;               // and how fast it grows inwards
const float SWAY = 0.022;                   // how far the slow wave bends the tip
const vec2 SWAY_WAVES = vec2(24.0, 19.0);   // radians a radius up the flame, for x and z
const vec2 SWAY_RATES = vec2(9.0, 7.0);     // whole numbers, so that they repeat with `phase`
const float SWAY_TEAR = 50.0;               // radians a radius across the flame, which splits it into tongues
const vec2 RIPPLE = vec2(0.002, 0.012);     // the quick wave's reach at the base, and what it gains to the tip
const vec2 RIPPLE_WAVES = vec2(63.0, 71.0); // as SWAY_WAVES
const vec2 RIPPLE_RATES = vec2(19.0, 23.0); // as SWAY_RATES
const float RIPPLE_TEAR = 130.0;            // as SWAY_TEAR

// How brightly the gas burns, 0 to 1, at a point measured from the torch's head. Waves run up a teardrop and tear it.
float flameAt(vec3 point, float phase, float blur) {
    float rise = point.y / FLAME_HEIGHT;
    point.xz += SWAY * rise * sin(SWAY_WAVES * point.y - SWAY_RATES * phase + SWAY_TEAR * point.zx);
    point.xz += (RIPPLE.x + RIPPLE.y * rise) * sin(RIPPLE_WAVES * point.y - RIPPLE_RATES * phase + RIPPLE_TEAR * point.zx);
    float radius = FLAME_RADIUS * sqrt(saturate(0.1 + 4.0 * rise)) * (1.0 - rise), inside = radius - length(point.xz);
    return smoothstep(-blur, FLAME_EDGE + blur, inside) * saturate(EDGE_BURN + BURN_GAIN * inside) * smoothstep(-0.03, 0.04, rise);
}

const float CUP_RADIUS = 0.03;    // of the handle, at its head
const float SHAFT_RADIUS = 0.011; // and further down
const float BAND_WAVES = 150.0;   // radians of ribbing along the whole handle
const float BAND_DEPTH = 0.6;     // how much the ribs change its brightness
const float IRON_AMBIENT = 0.004; // share of the flame's light on all the iron
const float IRON_DIFFUSE = 0.03;  // the share on the side that faces the eye
const float IRON_GLARE = 0.25;    // the share just under the flame
const float GLARE_FALLOFF = 22.0; // of that glare, along the handle

// The handle's light, and how much shows through it. `colour` is the light of its own flame.
vec4 handle(vec3 passing, vec3 colour) {
    float blur = max(ray_width * passing.y, 1e-6), share = passing.z;
    float girth = mix(CUP_RADIUS, SHAFT_RADIUS, smoothstep(0.1, 0.24, share));
    float rounded = sqrt(saturate(1.0 - square(passing.x / girth)));
    float bands = 1.0 + BAND_DEPTH * sin(BAND_WAVES * share) * saturate(1.0 - 2.0 * BAND_WAVES * blur);
    vec3 iron = colour * (IRON_AMBIENT + IRON_DIFFUSE * square(rounded) * bands + IRON_GLARE * rounded * exp(-GLARE_FALLOFF * share));
    float coverage = smoothstep(-blur, blur, girth - passing.x) * saturate(4.0 * max3(colour));
    return vec4(iron * coverage, 1.0 - coverage);
}

const float SAMPLE_SPACING = 0.02;             // radii between a ray's three samples of a flame
const vec3 FRINGE_TINT = vec3(3.0, 1.6, 0.4);  // times the lamp's colour, where the flame is thin
const vec3 CORE_TINT = vec3(14.0, 16.0, 12.0); // and where it is thickest
const float FLAME_OPACITY = 2.5;               // optical depth through the thickest part

// The ray is sampled in front of the flame's axis, on it and behind it, so tongues pass one another.
vec4 flame(Ray ray, vec3 head, float phase, vec3 colour) {
    float along = dot(head - ray.origin, ray.heading), blur = max(ray_width * along, 0.0);
    vec3 nearest = ray.origin - head + along * ray.heading, apart = SAMPLE_SPACING * ray.heading;
    float glow = flameAt(nearest - apart, phase, blur) + flameAt(nearest, phase, blur) + flameAt(nearest + apart, phase, blur);
    glow *= saturate(4.0 * max3(colour)) / 3.0;
    return vec4(colour * glow * mix(FRINGE_TINT, CORE_TINT, glow * glow), exp(-FLAME_OPACITY * glow));
}

float sideOf(vec4 torch) {
    return sign(offAxis(torch.xyz).x);
}

const vec2 TORCH_MIDDLE = vec2(0.07, -0.12); // from its light: towards the wall, and up
const float HEAD_DROP = 0.07;                // how far the handle's head is below the light
const vec2 HANDLE_SPAN = vec2(0.2, -0.3);    // from the head to the foot: towards the wall, and up
const float TORCH_REACH = 0.3;               // a ray that passes further from the handle sees no part of the torch

// Torches stand so far apart that a ray need only draw the one that it passes closest.
vec4 torchOn(Ray ray, float range) {
    vec4 torch = lamp_row[0];
    float closest = FAR;
    for (int i = 0; i < LAMPS; i++) {
        vec3 to_middle = lamp_row[i].xyz + vec3(TORCH_MIDDLE.x * sideOf(lamp_row[i]), TORCH_MIDDLE.y, 0.0) - ray.origin;
        float along = dot(to_middle, ray.heading), miss2 = dot(to_middle, to_middle) - square(along);
        if (along > 0.0 && miss2 < closest) closest = miss2, torch = lamp_row[i];
    }
    float side = sideOf(torch);
    vec3 head = torch.xyz - vec3(0.0, HEAD_DROP, 0.0), foot = head + vec3(HANDLE_SPAN.x * side, HANDLE_SPAN.y, 0.0);
    vec3 passing = passSegment(ray.origin, ray.heading, head, foot);
    if (passing.y < 0.0 || passing.y > range || passing.x > TORCH_REACH) return vec4(0.0, 0.0, 0.0, 1.0);
    vec3 colour = lamp_colours[0] * torch.w * transmittance(dot(torch.xyz - ray.origin, ray.heading));
    vec4 fire = flame(ray, head, flicker + 2.0 * side, colour);
    return vec4(fire.rgb, 0.0) + fire.a * handle(passing, colour);
}
