// Tests for NaN and infinity by a float's bits, since a compiler may fold isnan() and isinf() away.

const uint INFINITY_BITS = 0x7f800000u; // without its sign, every NaN is a greater number than this

bvec4 isFinite(vec4 value) {
    return lessThan(floatBitsToUint(value) & 0x7fffffffu, uvec4(INFINITY_BITS));
}

bvec4 isNan(vec4 value) {
    return greaterThan(floatBitsToUint(value) & 0x7fffffffu, uvec4(INFINITY_BITS));
}
