#version 330 core
// Lettering, placed in the picture, over its outline and its shadow.
#include "lib/srgb.glsl"

uniform sampler2D letters; // coverage
uniform sampler2D emoji;   // sRGB, premultiplied
uniform sampler2D grown;   // the coverage of both with the outline, with mipmaps
uniform vec4 box;          // in uv: their bottom left, and their size
uniform float em;          // in their texels
uniform vec3 colour;
uniform bool has_outline;
uniform vec3 outline_colour;
uniform float shadow;
uniform sampler2D times;   // at which each part of each line lights up; see lettering/singing.py
uniform vec2 times_an_em;  // texels of that
uniform vec2 corner;       // of the letters' texture, in ems from the start of the last baseline
uniform float seconds;
uniform float unsung;      // the light of a word before its time; 1 if the words have no times

in vec2 uv;
out vec4 picture;

// Over a pixel, which is `pixel` across in the texture's coordinates.
vec4 meanOf(sampler2D image, vec2 place, vec2 pixel) {
    vec2 reach = max(0.3 * pixel - 0.22 / vec2(textureSize(letters, 0)), 0.0), other = vec2(reach.x, -reach.y);
    return 0.25 * (textureLod(image, place + reach, 0.0) + textureLod(image, place - reach, 0.0)
        + textureLod(image, place + other, 0.0) + textureLod(image, place - other, 0.0));
}

float shadowAt(vec2 place) {
    vec2 ems = em / vec2(textureSize(letters, 0));
    float sum = 0.0;
    for (float tap = 0.5; tap < 12.0; tap++) { // a sunflower's seeds
        vec2 offset = 0.05 * sqrt(tap) * vec2(cos(2.4 * tap), sin(2.4 * tap)) - vec2(0.02, -0.05);
        sum += textureLod(grown, place + offset * ems, log2(0.08 * em)).r * (12.5 - tap) / 78.0;
    }
    return 1.0 - pow(1.0 - min(sum, 0.999), 4.5 * shadow); // linear light needs much alpha to look dark
}

// A word's share of its light.
float lightAt(vec2 place) {
    const float DESCENT = 0.27, RISE = 0.05; // ems below its baseline where a line ends, and seconds
    vec2 ems = corner + place * vec2(textureSize(letters, 0)) / em + vec2(0.0, DESCENT);
    ivec2 texel = clamp(ivec2(floor(ems * times_an_em)), ivec2(0), textureSize(times, 0) - 1);
    return mix(unsung, 1.0, smoothstep(0.0, RISE, seconds - texelFetch(times, texel, 0).r + 0.5 * RISE));
}

void main() {
    vec2 place = (uv - box.xy) / box.zw, pixel = fwidth(place);
    picture = vec4(0.0);
    if (place != clamp(place, 0.0, 1.0)) return;

    float enlarged = max(1.0 / (pixel.y * float(textureSize(letters, 0).y)), 1.0); // an edge stays one pixel wide
    vec2 coverage = clamp((vec2(meanOf(letters, place, pixel).r, meanOf(grown, place, pixel).r) - 0.5) * enlarged + 0.5, 0.0, 1.0);
    float backing = has_outline ? coverage.y : 0.0;
    if (shadow > 0.0) backing += (1.0 - backing) * shadowAt(place);

    vec4 coloured = meanOf(emoji, place, pixel);
    coloured.rgb = decodeSrgb(min(coloured.rgb / max(coloured.a, 1e-4), 1.0)) * coloured.a;
    float light = unsung < 1.0 ? lightAt(place) : 1.0;
    coloured.rgb *= light;
    picture = mix(vec4(outline_colour, 1.0) * backing, vec4(colour * light, 1.0), coverage.x) * (1.0 - coloured.a) + coloured;
}
