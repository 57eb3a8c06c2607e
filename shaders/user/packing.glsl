// WebGL 2's packing functions, for drivers such as Apple's that lack them. After GLSL ES 3.00, section 8.4.
// Macros give them their names, since such a driver may still have some of the six.

#define packUnorm2x16 fx_packUnorm2x16
#define unpackUnorm2x16 fx_unpackUnorm2x16
#define packSnorm2x16 fx_packSnorm2x16
#define unpackSnorm2x16 fx_unpackSnorm2x16
#define packHalf2x16 fx_packHalf2x16
#define unpackHalf2x16 fx_unpackHalf2x16

uint fx_joinWords(uvec2 words) {
    return words.x & 0xFFFFu | words.y << 16;
}

uvec2 fx_splitWords(uint bits) {
    return uvec2(bits & 0xFFFFu, bits >> 16);
}

uint packUnorm2x16(vec2 v) {
    return fx_joinWords(uvec2(roundEven(clamp(v, 0.0, 1.0) * 65535.0)));
}

vec2 unpackUnorm2x16(uint bits) {
    return vec2(fx_splitWords(bits)) / 65535.0;
}

uint packSnorm2x16(vec2 v) {
    return fx_joinWords(uvec2(ivec2(roundEven(clamp(v, -1.0, 1.0) * 32767.0))));
}

vec2 unpackSnorm2x16(uint bits) {
    ivec2 words = ivec2(fx_splitWords(bits) << 16) >> 16; // extends the sign
    return max(vec2(words) / 32767.0, -1.0);
}

// A float's exponent has a bias of 127 and a half's of 15, and a half has 13 bits less of fraction.
const uint FX_REBIAS = 112u << 23;
const float FX_SUBNORMAL_STEPS = 16777216.0; // 2^24: a half below 2^-14 counts in these

uint fx_toHalf(float value) {
    uint bits = floatBitsToUint(value) & 0x7FFFFFFFu;
    uint nearest_even = bits - FX_REBIAS + 0xFFFu + (bits >> 13 & 1u) >> 13;
    uint magnitude = bits > 0x7F800000u ? 0x7E00u // NaN
                   : bits < 0x38800000u ? uint(roundEven(abs(value) * FX_SUBNORMAL_STEPS))
                   : min(nearest_even, 0x7C00u);   // infinity at most
    return floatBitsToUint(value) >> 16 & 0x8000u | magnitude;
}

float fx_fromHalf(uint word) {
    uint magnitude = word & 0x7FFFu;
    uint bits = magnitude >= 0x7C00u ? magnitude << 13 | 0x7F800000u // infinity or NaN
              : magnitude < 0x400u ? floatBitsToUint(float(magnitude) / FX_SUBNORMAL_STEPS)
              : (magnitude << 13) + FX_REBIAS;
    return uintBitsToFloat((word & 0x8000u) << 16 | bits);
}

uint packHalf2x16(vec2 v) {
    return fx_joinWords(uvec2(fx_toHalf(v.x), fx_toHalf(v.y)));
}

vec2 unpackHalf2x16(uint bits) {
    uvec2 words = fx_splitWords(bits);
    return vec2(fx_fromHalf(words.x), fx_fromHalf(words.y));
}
