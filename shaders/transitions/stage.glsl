// What the built-in transitions share. A place is in picture heights, from the centre of what is to be seen.
#include "lib/math.glsl"

uniform sampler2D startImage;
uniform sampler2D endImage;
uniform sampler2D extent; // from extent.frag
uniform float progress;
uniform vec2 heading;
uniform float aspect;

vec4 bounds; // of what is to be seen: its centre, and half its size
float unit;  // the size of its swirls: 1 for a whole scene, and less for a line of text

void measure() {
    bounds = texelFetch(extent, ivec2(0), 0);
    unit = min(0.12 + 2.3 * sqrt(bounds.z * bounds.w), 1.0);
}

vec2 placeOf(vec2 uv) { return (uv - 0.5) * vec2(aspect, 1.0) - bounds.xy; }
vec2 uvOf(vec2 place) { return (place + bounds.xy) / vec2(aspect, 1.0) + 0.5; }

// From the picture's axes to those in which x runs along the heading, and back again: it is a reflection.
vec2 turned(vec2 place) { return heading.x * vec2(place.x, heading.x * place.y) + heading.y * place.yx; }

// Half the size of what is to be seen: along the heading, and across it.
vec2 reach() { return abs(turned(bounds.zw)); }

// From 1 at `low` down to 0 at `high`. GLSL leaves smoothstep undefined if its edges are swapped.
float fall(float low, float high, float x) { return 1.0 - smoothstep(low, high, x); }
float softSign(float x) { return x * inversesqrt(1.0 + x * x); }

// 1 if nothing arrives, as when a layer goes off; 0 between two scenes.
float aloneness() { return fall(0.0, 0.1, textureLod(endImage, vec2(0.5), 20.0).a); }

// Averaged over `width` picture heights.
vec4 pictureAt(sampler2D picture, vec2 uv, float width) {
    return textureLod(picture, uv, log2(max(width * float(textureSize(picture, 0).y), 1.0)));
}

vec2 mirrored(vec2 uv) { return 1.0 - abs(mod(uv, 2.0) - 1.0); }
vec4 over(vec4 upper, vec4 lower) { return upper + lower * (1.0 - upper.a); }

// Light that is added to a picture makes it more solid too, and never goes past white.
vec4 brightened(vec4 colour, float gain) {
    float peak = max3(colour.rgb) + 1e-6, raised = peak * gain / (1.0 + max(gain - 1.0, 0.0) * min(peak, 1.0));
    return vec4(colour.rgb * (raised / peak), max(colour.a, min(colour.a * gain, raised)));
}
