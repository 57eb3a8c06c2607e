#version 330 core
// 1 if any texel of the buffer in the block under this one is NaN or infinite.

uniform sampler2D source;

out float is_poisoned;

const uint EXPONENT_BITS = 0x7f800000u; // all are set in NaN and infinity; a compiler may fold isnan() away

void main() {
    ivec2 size = textureSize(source, 0), block = (size + SIDE - 1) / SIDE, first = ivec2(gl_FragCoord.xy) * block;
    ivec2 end = min(first + block, size);
    is_poisoned = 0.0;
    for (int y = first.y; y < end.y; y++)
        for (int x = first.x; x < end.x; x++) {
            uvec4 exponents = floatBitsToUint(texelFetch(source, ivec2(x, y), 0)) & EXPONENT_BITS;
            if (any(equal(exponents, uvec4(EXPONENT_BITS)))) is_poisoned = 1.0;
        }
}
