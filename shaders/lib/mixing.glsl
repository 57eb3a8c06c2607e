// Finished pixels in a form that can be averaged: light, weighted by alpha. Squaring stands in for sRGB.
#include "lib/pixel.glsl"

vec4 mixable(uint pixel) {
    vec4 colour = unpackPixel(pixel);
    float weight = colour.a + 1e-6; // an empty pixel keeps its colour
    return vec4(colour.rgb * colour.rgb * weight, weight);
}

uint packMixed(vec4 mean) {
    return packPixel(vec4(sqrt(mean.rgb / mean.a), mean.a), 0.5);
}
