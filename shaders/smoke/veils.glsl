// Looks through the ring of slabs, slice by slice. Thin shells are integrated exactly within each slice:
// face on, a shell is a faint veil, and edge on it is a bright hairline.
#include "lib/math.glsl"
#include "lib/spline.glsl"

uniform vec4 slice_weights[SLICES + 1]; // of the four slabs, at each boundary between slices

// The slices of a quarter of the ring have one sharpness, so that each can count on from the one before.
const int QUARTER = SLICES / 4;

vec4 middleOf(int quarter) { return slice_weights[quarter * QUARTER + (QUARTER + 1) / 2]; }

// How many sheets lie below a label. They are at the halves, and each is 1 / `sharpness` wide.
float sheetsBelow(float label, float sharpness) {
    float whole = floor(label), t = saturate((label - whole) * sharpness + (0.5 - 0.5 * sharpness));
    return whole + t * t * (3.0 - 2.0 * t);
}

const vec4 DEFOCUS = vec4(0.1, 0.015, 0.045, 0.125); // of each quarter of the ring, in labels

const float THINNEST_SHEET = 0.01;    // half a sheet's width, in labels
const float PIXEL_SOFTNESS = 0.7;     // pixels by which a sheet is widened, so that it does not alias
const float LEAST_LABEL_RISE = 0.004; // through a slice; with less, the division would magnify rounding

// The thickness of the smoke along the line of sight. `share` of it is gathered into sheets.
float opticalDepth(vec4 thickness, vec4 labels, vec4 label_widths, float share) {
    labels += 0.5;
    float in_sheets = 0.0, from = dot(labels, slice_weights[0]);
    for (int quarter = 0; quarter < 4; quarter++) {
        float sharpness = 0.5 / min(THINNEST_SHEET + DEFOCUS[quarter] * (1.0 - share)
                                    + PIXEL_SOFTNESS * dot(label_widths, middleOf(quarter)), 0.5);
        float below = sheetsBelow(from, sharpness), sheets = 0.0;
        for (int i = 1; i <= QUARTER; i++) {
            float rise = dot(labels, slice_weights[quarter * QUARTER + i]) - from, passed = below;
            rise = abs(rise) < LEAST_LABEL_RISE ? LEAST_LABEL_RISE : rise;
            from += rise;
            below = sheetsBelow(from, sharpness);
            sheets += (below - passed) / rise; // its mean is 1
        }
        in_sheets += sheets * (thickness[quarter] + thickness[(quarter + 1) % 4]);
    }
    return mix(dot(thickness, vec4(0.25)), in_sheets / float(2 * SLICES), share);
}

const float IGNITION = 0.25; // the heat at which gas burns

const vec3 SHELL_HEATS = vec3(1.0, 3.6, 8.0);     // of the three shells of a flame, as multiples of IGNITION
const vec3 SHELL_WIDTHS = vec3(1.0, 1.5, 3.0);    // as multiples of the outer one's
const float THINNEST_SHELL = 0.016;               // the outer one's width, in heat
const vec3 SHELL_LIGHT = vec3(0.036, 0.06, 0.16); // that each gives off
const vec2 OUTER_RANGE = vec2(0.15, 0.9);         // the outer one's light follows the heat behind it: a floor, and a limit
const float BODY_LIGHT = 0.085;                   // of the gas between the shells, for each unit of heat
const float HOTTEST = 6.0;                        // heat above IGNITION past which that gas is no brighter
const float LEAST_HEAT_RISE = 0.001;              // as LEAST_LABEL_RISE

// How far a heat is through each of three thin shells, from -1 to 1: where the gas ignites, and two hotter ones.
vec3 shellsBelow(float heat, float sharpness) {
    vec3 depths = (heat - IGNITION * SHELL_HEATS) * (sharpness / SHELL_WIDTHS);
    return depths * inversesqrt(1.0 + depths * depths);
}

// A flame is those shells, and a faint glow between.
float flameGlow(vec4 heat, vec4 heat_widths) {
    float sum = 0.0, from = dot(heat, slice_weights[0]);
    float outer = SHELL_LIGHT.x * (OUTER_RANGE.x + min(max(max3(heat.xyz), heat.w), OUTER_RANGE.y));
    for (int quarter = 0; quarter < 4; quarter++) {
        float sharpness = 1.0 / (THINNEST_SHELL + 0.5 * dot(heat_widths, middleOf(quarter)));
        vec3 below = shellsBelow(from, sharpness);
        for (int i = 1; i <= QUARTER; i++) {
            float rise = dot(heat, slice_weights[quarter * QUARTER + i]) - from;
            rise = abs(rise) < LEAST_HEAT_RISE ? LEAST_HEAT_RISE : rise;
            vec3 passed = below, strengths = vec3(outer * smoothstep(0.0, 0.2, 2.0 * from + rise), SHELL_LIGHT.yz);
            from += rise;
            below = shellsBelow(from, sharpness);
            sum += dot(below - passed, strengths) / rise + BODY_LIGHT * clamp(from - IGNITION, 0.0, HOTTEST);
        }
    }
    return sum / float(SLICES);
}
