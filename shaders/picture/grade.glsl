// Gives a picture other colours, through a table that is indexed by each pixel's tone and warmth.
// Colours here are the square roots of light, which are near enough to even steps for the eye.
#include "lib/math.glsl"

const vec2 GRADE_TEXELS = vec2(256.0, 32.0);

// How light a colour looks, 0 to 1. Its brightest channel counts too, since a pure blue or red is not dark.
float toneOf(vec3 colour) {
    return mix(dot(colour, vec3(0.25, 0.65, 0.1)), max3(colour), 0.35);
}

// From 0 for blue, through 0.5 for grey, to 1 for yellow.
float warmthOf(vec3 colour) {
    return 0.5 + dot(colour, vec3(0.4, 0.1, -0.5));
}

// `picture` and the result are premultiplied light. A soft edge gets the colour of what it is the edge of.
vec3 graded(vec4 picture, sampler2D table) {
    float cover = max(max(picture.a, max3(picture.rgb)), 1e-6);
    vec3 colour = sqrt(max(picture.rgb, 0.0) / cover);
    vec2 texel = vec2(toneOf(colour), warmthOf(colour)) * (GRADE_TEXELS - 1.0) + 0.5;
    colour = textureLod(table, texel / GRADE_TEXELS, 0.0).rgb;
    return colour * colour * cover;
}
