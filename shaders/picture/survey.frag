#version 330 core
// Sums up a map in four bands of SIDE by SIDE texels, each of which stands for one block of it.
#include "lib/finite.glsl"
#include "picture/inspected.glsl"

uniform ivec2 pointed_at;

out vec4 result;

const float HUGE = 3.4e38;

void main() {
    ivec2 size = textureSize(source, 0), block = ivec2(gl_FragCoord.xy) % SIDE;
    ivec2 first = block * size / SIDE, end = (block + 1) * size / SIDE;
    int band = int(gl_FragCoord.y) / SIDE;
    vec4 least = vec4(HUGE), greatest = vec4(-HUGE), not_finite = vec4(0.0);
    for (int y = first.y; y < end.y && band < 3; y++)
        for (int x = first.x; x < end.x; x++) {
            vec4 value = valueAt(ivec2(x, y));
            bvec4 counts = isFinite(value);
            least = min(least, mix(least, value, counts));
            greatest = max(greatest, mix(greatest, value, counts));
            not_finite += vec4(not(counts));
        }
    result = band == 0 ? least : band == 1 ? greatest : band == 2 ? not_finite : valueAt(pointed_at);
}
