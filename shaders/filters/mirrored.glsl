#include "lib/math.glsl"

// Picture heights from the centre.
vec2 centred() {
    return (isf_FragNormCoord - 0.5) * RENDERSIZE / RENDERSIZE.y;
}

// The input there. Past its edges it is mirrored, so that no corner is ever empty.
vec4 inputAt(vec2 place) {
    vec2 uv = place * RENDERSIZE.y / RENDERSIZE + 0.5;
    return IMG_NORM_PIXEL(inputImage, abs(uv - 2.0 * floor(0.5 * uv + 0.5)));
}
