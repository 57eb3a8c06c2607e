// The last step of every HD effect: linear light to a tone-mapped, dithered sRGB pixel.
#include "lib/pixel.glsl"
#include "lib/srgb.glsl"

// Works on roots: untouched up to `knee`, then rolls off with no crease and reaches 1 at 4 - 3 knee.
vec3 toneMap(vec3 root, float knee) {
    vec3 left = max(1.0 - (root - knee) * (0.25 / (1.0 - knee)), 0.0);
    left *= left;
    return mix(1.0 - (1.0 - knee) * left * left, root, lessThan(root, vec3(knee)));
}

// Very bright colours spill into the other channels and go pale, as on film.
vec3 bleach(vec3 light) {
    return light + max(0.05 * (light.r + light.g + light.b) - 0.05, 0.0);
}

// 0 to 1, evenly spread: Martin Roberts's R2 sequence in fixed point. It holds still, to spare encoders.
float ditherNoise() {
    uvec2 place = uvec2(ivec2(gl_FragCoord.xy));
    return float(int((place.x * 3242174889u + place.y * 2447445414u) >> 24)) * (1.0 / 256.0);
}

uint finishRoot(vec3 root) {
    return packBytes(ivec4(srgbOfRoot(root) * 255.0 + ditherNoise(), 255));
}

// `light` must not be negative.
uint finish(vec3 light, float knee) {
    return finishRoot(toneMap(sqrt(light), knee));
}
