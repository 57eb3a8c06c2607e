// Rounding to the levels of a file or a screen. `top_level` is 255 for 8 bits.

// In levels: a little more than a half float can be off at 8 bits. A colour that close to a level stays on it.
const float LEVEL_TOLERANCE = 1.0 / 16.0;

// A colour that lies exactly between two levels goes up, as it does in GL.
vec4 quantise(vec4 colour, float top_level) {
    return floor(colour * top_level + 0.5 + LEVEL_TOLERANCE) / top_level;
}

// The noise is Martin Roberts's R2 sequence in fixed point. It holds still, to spare encoders.
vec4 dither(vec4 colour, float top_level, ivec2 pixel) {
    float noise = float(uint(pixel.x) * 3242174889u + uint(pixel.y) * 2447445414u >> 24) / 255.0;
    return floor(colour * top_level + mix(LEVEL_TOLERANCE, 1.0 - LEVEL_TOLERANCE, noise)) / top_level;
}
