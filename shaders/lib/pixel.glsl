// A finished pixel is sRGB with straight alpha: four bytes in one integer, red lowest.

uint packBytes(ivec4 bytes) {
    return uint(bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24);
}

// For colours from 0 to 1. `rounding` is 0.5 for the nearest level, or noise from 0 to below 1 for dither.
uint packPixel(vec4 colour, float rounding) {
    return packBytes(ivec4(colour * 255.0 + rounding));
}

vec4 unpackPixel(uint pixel) {
    return vec4(ivec4(uvec4(pixel, pixel >> 8, pixel >> 16, pixel >> 24) & 255u)) * (1.0 / 255.0);
}
