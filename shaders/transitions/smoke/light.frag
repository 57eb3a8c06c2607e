#version 330 core
// Lights the billows from the top left. Smoke on the way to the light shades them, and creases are dark.
#include "air.glsl"
#include "billow.glsl"
#include "lib/spline.glsl"

uniform sampler2D front, body;

in vec2 uv;
out vec4 smoke; // premultiplied

const vec2 TO_LIGHT = vec2(-0.5, 0.87);

float heightOf(vec4 sum) { return log(sum.a + 0.15) / STEEPNESS; }

void main() {
    measure();
    // Eddies draw the smoke out into curls, the more where it is thin, so that no puff keeps its round edge.
    vec2 place = placeOf(uv) / unit, units = unit / vec2(aspect, 1.0), eddies;
    float thinness = exp(-0.8 * texture(body, uv).r);
    for (int i = 0; i < 4; i++) {
        eddies = texture(clouds, 0.55 * place - progress * (0.3 * heading + vec2(0.0, 0.25))).xy;
        place -= (0.004 + 0.006 * thinness) * eddies;
    }
    vec2 here = uvOf(unit * place);

    vec4 sum = smoothSample(front, here);
    float depth = texture(body, here).r, height = heightOf(sum);
    float slope = (height - heightOf(texture(front, here + 0.012 * units * TO_LIGHT))) / 0.012;
    float shaded = 0.0;
    for (float away = 0.03; away < 0.15; away *= 2.0) {
        shaded += saturate((heightOf(texture(front, here + away * units * TO_LIGHT)) - height) / away + 0.25);
    }
    float lit = 0.16 + 1.45 * smoothstep(-0.9, 1.0, slope) * exp(-0.75 * shaded);

    // Thin smoke lies in sheets, which are brightest where they are seen edge on.
    float level = 0.3 * log2(depth + 0.004) + 7.0 * dot(place, vec2(0.8, -0.6)) + 0.4 * eddies.x, across = fract(level);
    float sheets = smoothstep(0.0, 0.16, across) * cube(1.0 - across) * fall(0.2, 1.4, depth) * fall(0.2, 0.6, fwidth(level));
    float cover = 1.0 - exp(-1.7 * depth * depth / (depth + 0.06) * mix(1.0, 0.55 + 2.4 * sheets, thinness));

    // Smoke scatters some white of its own, or that of a dark picture would be soot.
    vec3 colour = sum.rgb / max(sum.a, 1e-4);
    colour = colour * (0.75 / (0.35 + 0.65 * max3(colour))) + 0.03;
    smoke = vec4(min(colour * mix(0.7, lit, saturate(2.0 * depth)), 1.0), 1.0) * cover * fall(0.92, 1.0, progress);
}
