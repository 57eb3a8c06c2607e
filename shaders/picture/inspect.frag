#version 330 core
// Any map as a picture, for the inspector. The target's first row is the top of the view.
#include "lib/finite.glsl"
#include "picture/inspected.glsl"

uniform vec2 corner;      // the place in the map, in texels, of the view's top left
uniform vec2 zoom;        // pixels a texel
uniform vec4 is_shown;    // 1 for each channel that is looked at
uniform vec2 range;       // the values at the two ends of the scale
uniform bool is_signed;   // one channel then runs from blue through black to orange
uniform bool is_logarithmic;

out vec4 colour;

const vec3 NAN_COLOUR = vec3(1.0, 0.0, 1.0), INFINITY_COLOUR = vec3(0.0, 1.0, 1.0), OUTSIDE = vec3(0.11, 0.12, 0.14);
const vec3 BELOW_ZERO = vec3(0.2, 0.5, 1.0), ABOVE_ZERO = vec3(1.0, 0.55, 0.15);
const float STOPS = 12.0;      // that a logarithmic scale spans
const float GRID_ZOOM = 12.0;  // from here on, lines part the texels
const int MOST_SEARCHED = 8;   // texels each way, of those under one pixel

// 0 to 1 over the range.
vec4 scaled(vec4 value) {
    vec4 share = clamp((value - range.x) / (range.y - range.x), 0.0, 1.0);
    return is_logarithmic ? log2(1.0 + share * (exp2(STOPS) - 1.0)) / STOPS : share;
}

vec3 colourOf(vec4 value) {
    vec4 share = scaled(mix(vec4(0.0), value, isFinite(value))) * is_shown;
    if (dot(is_shown, vec4(1.0)) > 1.0) return share.rgb + (is_signed ? 0.5 - 0.5 * is_shown.rgb : vec3(0.0)); // signed, 0 is grey
    float level = dot(share, vec4(1.0));
    if (!is_signed) return vec3(level);
    return sqrt(abs(2.0 * level - 1.0)) * (level < 0.5 ? BELOW_ZERO : ABOVE_ZERO); // so that small values show their sign
}

void main() {
    vec2 place = corner + gl_FragCoord.xy / zoom, size = vec2(textureSize(source, 0));
    colour = vec4(OUTSIDE, 1.0);
    if (any(lessThan(place, vec2(0.0))) || any(greaterThanEqual(place, size))) return;
    colour.rgb = colourOf(valueAt(ivec2(place)));
    if (any(lessThan(fract(place) * zoom, step(GRID_ZOOM, zoom)))) colour.rgb = mix(colour.rgb, OUTSIDE, 0.6);

    // Every texel under the pixel is searched, so that a single NaN shows in a map that is larger than the view.
    ivec2 first = ivec2(max(place - 0.5 * step(zoom, vec2(0.999)) / zoom, 0.0));
    ivec2 end = min(first + min(ivec2(ceil(1.0 / zoom)), MOST_SEARCHED), ivec2(size));
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++) {
            vec4 value = valueAt(ivec2(x, y));
            if (dot(vec4(not(isFinite(value))), is_shown) > 0.0)
                colour.rgb = dot(vec4(isNan(value)), is_shown) > 0.0 ? NAN_COLOUR : INFINITY_COLOUR;
        }
}
