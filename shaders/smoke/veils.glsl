// Looks through the ring of slabs, slice by slice. Thin shells are integrated exactly within each slice:
// face on, a shell is a faint veil, and edge on it is a bright hairline.
#include "lib/math.glsl"

uniform vec4 slice_weights[SLICES + 1]; // of the four slabs, at each boundary between slices

// A cubic B-spline in four bilinear taps, so that a contour has no corners however far it is enlarged.
vec4 smoothSample(sampler2D image, vec2 place) {
    vec2 size = vec2(textureSize(image, 0)), corner = floor(place * size - 0.5), f = place * size - 0.5 - corner;
    vec2 w0 = (1.0 - f) * (1.0 - f) * (1.0 - f) / 6.0, w1 = 2.0 / 3.0 - f * f * (1.0 - 0.5 * f), w3 = f * f * f / 6.0;
    vec2 near = w0 + w1, low = (corner - 0.5 + w1 / near) / size, high = (corner + 1.5 + w3 / (1.0 - near)) / size;
    return mix(
        mix(texture(image, high), texture(image, vec2(low.x, high.y)), near.x),
        mix(texture(image, vec2(high.x, low.y)), texture(image, low), near.x),
        near.y);
}

// How many sheets lie below a label, with each softened over `width`.
float sheetsBelow(float label, float width) {
    return floor(label + 0.5) + smoothstep(-width, width, fract(label + 0.5) - 0.5);
}

// The mean, between two labels, of a comb of sheets whose own mean is 1.
float sheetsBetween(float from, float to, float width) {
    if (abs(to - from) < 0.004) to = from + 0.004;
    return (sheetsBelow(to, width) - sheetsBelow(from, width)) / (to - from);
}

// The thickness of the smoke along the line of sight. `share` of it is gathered into sheets.
float opticalDepth(vec4 thickness, vec4 labels, vec4 label_widths, float share) {
    float sum = 0.0, from = dot(labels, slice_weights[0]);
    for (int i = 1; i <= SLICES; i++) {
        float to = dot(labels, slice_weights[i]);
        float defocus = 0.15 * (1.0 - share) * abs(2.0 * float(i) / float(SLICES) - 1.0);
        float sheets = sheetsBetween(from, to, min(0.01 + defocus + 0.7 * dot(label_widths, slice_weights[i]), 0.5));
        sum += dot(thickness, slice_weights[i - 1] + slice_weights[i]) * mix(1.0, sheets, share);
        from = to;
    }
    return sum / float(2 * SLICES);
}

const float IGNITION = 0.25; // the heat at which gas burns

// The mean, between two heats, of a thin shell at one heat.
float shellBetween(float from, float to, float at, float width) {
    vec2 ends = (vec2(from, abs(to - from) < 0.001 ? from + 0.001 : to) - at) / width;
    vec2 below = ends * inversesqrt(1.0 + ends * ends);
    return (below.y - below.x) / (ends.y - ends.x) / width;
}

// A flame is a thin shell where the gas ignites, with hotter ones inside it, and a faint glow between.
float flameGlow(vec4 heat, vec4 heat_widths) {
    float sum = 0.0, from = dot(heat, slice_weights[0]), hottest = min(max(max(heat.x, heat.y), max(heat.z, heat.w)), 0.9);
    for (int i = 1; i <= SLICES; i++) {
        float to = dot(heat, slice_weights[i]), width = 0.016 + 0.5 * dot(heat_widths, slice_weights[i]);
        sum += 0.036 * shellBetween(from, to, IGNITION, width) * smoothstep(0.0, 0.2, from + to) * (0.15 + hottest);
        sum += 0.06 * shellBetween(from, to, 3.6 * IGNITION, 1.5 * width) + 0.16 * shellBetween(from, to, 8.0 * IGNITION, 3.0 * width);
        sum += 0.085 * clamp(to - IGNITION, 0.0, 6.0);
        from = to;
    }
    return sum / float(SLICES);
}
