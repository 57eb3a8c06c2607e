#version 330 core
// The table that grade.glsl reads. Each texel keeps its tone, and gets a colour of the palette by its rank in
// this picture: the darker and cooler take the palette's darker colours, where those can be at their most vivid.
// The mean and the spread of the ranks move smoothly with the picture, so the colours never jump.
#include "picture/grade.glsl"

uniform sampler2D survey; // with mipmaps
uniform vec3 colours[5];  // the darkest first
uniform float count;      // it has a fraction while one palette turns into another

out vec4 shown;

const float LEAST_SPREAD = 0.07; // so that the noise in a flat picture is not drawn out into all the colours
const float BORDER = 0.38;       // between two colours, as a share of the width of each
const float SHADOW_DEPTH = 0.5;  // how much richer a colour gets as it darkens; without that, gold turns olive
const float LIFT = 0.14;         // of the way from a middle tone up to its colour's own, so that gold is not brown

// A colour at another tone: richer as it goes towards black, and paler once it cannot be any brighter.
vec3 atTone(vec3 colour, float tone) {
    tone += LIFT * max(toneOf(colour) - tone, 0.0) * smoothstep(0.1, 0.45, tone);
    vec3 hue = (colour + 1e-3) / (max3(colour) + 1e-3);
    hue = pow(hue, vec3(1.0 + SHADOW_DEPTH * saturate(1.0 - tone / (toneOf(colour) + 1e-3))));
    float brightest = toneOf(hue);
    if (tone <= brightest) return hue * tone / brightest;
    return mix(hue, vec3(1.0), (tone - brightest) / (1.0 - brightest + 1e-6));
}

void main() {
    vec2 own = floor(gl_FragCoord.xy) / (GRADE_TEXELS - 1.0); // a tone and a warmth
    vec3 sums = textureLod(survey, vec2(0.5), 20.0).xyz + 1e-3 * vec3(1.0, 0.6, 0.4); // a black picture still has a mean
    float mean = sums.y / sums.x, spread = sqrt(max(sums.z / sums.x - mean * mean, 0.0) + square(LEAST_SPREAD));

    // The logistic curve is close to the share of a normal distribution that lies below a value.
    float share = 1.0 / (1.0 + exp(-1.7 * ((own.x + WARMTH * own.y - mean) / spread - 0.15)));
    vec3 colour = atTone(colours[0], own.x);
    for (int i = 1; float(i) < count; i++) {
        float arrived = smoothstep(-BORDER, BORDER, share * count - float(i));
        colour = sqrt(mix(colour * colour, pow(atTone(colours[i], own.x), vec3(2.0)), arrived)); // mixed as light, which does not go muddy
    }
    shown = vec4(colour, 1.0);
}
