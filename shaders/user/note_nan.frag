#version 330 core
// Gives `mark` if the block of the buffer under this texel holds NaN or infinity, and otherwise 0.
#include "lib/finite.glsl"

uniform sampler2D source;
uniform float mark;
uniform bool is_whole; // otherwise only the block's first texel is looked at

out float found;

void main() {
    ivec2 size = textureSize(source, 0), block = ivec2(gl_FragCoord.xy);
    ivec2 first = block * size / SIDE, end = is_whole ? (block + 1) * size / SIDE : first + 1;
    found = 0.0;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++)
            if (!all(isFinite(texelFetch(source, ivec2(x, y), 0)))) found = mark;
}
