// The last step of every HD effect: linear light to a tone-mapped, dithered sRGB pixel.
#include "lib/pixel.glsl"
#include "lib/srgb.glsl"

// Untouched up to `knee`, then rolls off towards 1 with no crease.
vec3 toneMap(vec3 light, float knee) {
    vec3 over = max(light - knee, 0.0);
    return light - over * over / (over + (1.0 - knee));
}

// Very bright colours spill into the other channels and go pale, as on film.
vec3 bleach(vec3 light) {
    float peak = max(light.r, max(light.g, light.b));
    return light + 0.07 * max(peak - 0.6, 0.0);
}

// 0 to 1, evenly spread: Martin Roberts's R2 sequence in fixed point. It holds still, to spare encoders.
float ditherNoise() {
    uvec2 place = uvec2(ivec2(gl_FragCoord.xy));
    return float(int((place.x * 3242174889u + place.y * 2447445414u) >> 24)) * (1.0 / 256.0);
}

uint finish(vec3 light, float knee) {
    return packPixel(vec4(encodeSrgb(toneMap(light, knee)), 1.0), ditherNoise());
}
