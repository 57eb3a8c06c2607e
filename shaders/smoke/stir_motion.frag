#version 330 core
// Optical flow, after Lucas and Kanade (1981), from coarse to fine. A gain and an offset are fitted as well,
// so that a change of exposure is not taken for motion.
#include "stage.glsl"

uniform sampler2D earlier; // shades, with mipmaps
uniform sampler2D later;
uniform float gap;         // seconds between them

in vec2 uv;
// The velocity on the stage; the variance in shade that it explains; and the logarithm of what nothing explains.
out vec4 motion;

const int SIDE = 5; // of the window, in texels

const float DAMPING = 0.03;       // Tikhonov regularisation, as a share of the window's whole slope
const float EXPOSURE_DOUBT = 0.2; // the share of a change in mean shade that may pass for motion
const float LAST_LEVEL = 20.0;    // past any real mipmap, so it reads the whole picture's mean

// Over a window, of the slope across, the slope up and the change. What follows the shade itself is taken out.
mat3 covariances(vec2 moved, float level) {
    vec2 texel = exp2(level) / vec2(textureSize(later, 0)), across = vec2(0.5 * texel.x, 0.0), up = vec2(0.0, 0.5 * texel.y);
    mat4 products = mat4(0.0);
    vec4 sums = vec4(0.0);
    float total = 0.0;
    // One loop, too long to unroll. Unrolled rows need so many registers that a GPU shades half as many pixels at once.
    for (int i = 0; i < SIDE * SIDE; i++) {
        vec2 offset = vec2(i % SIDE - SIDE / 2, i / SIDE - SIDE / 2);
        vec2 to = uv + offset * texel + 0.5 * moved, from = to - moved;
        vec4 before = vec4(textureLod(earlier, from + across + up, level).r, textureLod(earlier, from - across + up, level).r,
                           textureLod(earlier, from + across - up, level).r, textureLod(earlier, from - across - up, level).r);
        vec4 after = vec4(textureLod(later, to + across + up, level).r, textureLod(later, to - across + up, level).r,
                          textureLod(later, to + across - up, level).r, textureLod(later, to - across - up, level).r);
        vec4 both = 0.25 * (before + after);
        vec4 seen = vec4(both.x - both.y + both.z - both.w, both.x + both.y - both.z - both.w,
                         dot(after - before, vec4(0.25)), dot(both, vec4(0.5)));
        float weight = exp2(-0.25 * dot(offset, offset));
        products += weight * outerProduct(seen, seen), sums += weight * seen, total += weight;
    }
    mat4 spread = products / total - outerProduct(sums, sums) / (total * total);
    return mat3(spread) - outerProduct(spread[3].xyz, spread[3].xyz) / (spread[3].w + 1e-6);
}

// In texels. Along a straight edge no motion can be seen, and none is made up.
vec2 bestShift(mat3 spread) {
    return -inverse(mat2(spread) + mat2(1e-5 + DAMPING * (spread[0].x + spread[1].y))) * spread[2].xy;
}

void main() {
    vec2 cell = 1.0 / vec2(textureSize(later, 0));
    mat3 at_rest = covariances(vec2(0.0), 2.0);
    vec2 shift = clamp(bestShift(at_rest), -2.0, 2.0), moved = 4.0 * shift * cell;
    mat3 nearer = covariances(moved, 1.0);
    moved += 2.0 * clamp(bestShift(nearer), -1.0, 1.0) * cell;

    // Where a change of exposure clips, an edge does seem to move a little.
    float explained = -dot(shift, at_rest[2].xy);
    float doubt = EXPOSURE_DOUBT * (textureLod(later, uv, LAST_LEVEL).r - textureLod(earlier, uv, LAST_LEVEL).r);
    motion = vec4(onStage(moved) / gap, explained - doubt * doubt, log2(max(at_rest[2].z - explained, 1e-8)));
}
