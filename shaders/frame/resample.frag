#version 330 core
// A frame at another size: the mean over each pixel's area, which is bilinear when enlarging.
#include "lib/mixing.glsl"

uniform usampler2D frame;
flat in vec2 footprint; // source pixels that an output pixel covers, at least 1

in vec2 uv;
out uint pixel;

void main() {
    ivec2 size = textureSize(frame, 0);
    vec2 low = uv * vec2(size) - 0.5 * footprint, high = low + footprint;
    vec4 sum = vec4(0.0);
    for (float y = floor(low.y); y < high.y; y++) {
        for (float x = floor(low.x); x < high.x; x++) {
            vec2 overlap = min(vec2(x, y) + 1.0, high) - max(vec2(x, y), low);
            sum += overlap.x * overlap.y * mixable(texelFetch(frame, clamp(ivec2(x, y), ivec2(0), size - 1), 0).r);
        }
    }
    pixel = packMixed(sum / (footprint.x * footprint.y));
}
