#version 330 core
// One plane of a video frame of so many BITS, in BT.709's limited range, from sRGB colours. It holds one
// CHANNEL of Y, Cb, Cr and alpha; if it has room for two, the next as well. A level is stored as so many STEPS.
// A chroma sample lies on the left pixel of its pair, and between its two rows, where H.264 and its kin expect it.

uniform sampler2D source;

out vec2 levels;

const vec4 LUMA = vec4(0.2126, 0.7152, 0.0722, 0.0);
const float TOP = float((1 << BITS) - 1), UNIT = float(1 << (BITS - 8)); // levels to one of 8 bits
const vec4 WEIGHTS[4] = vec4[](
    219.0 * UNIT * LUMA,
    112.0 * UNIT * (vec4(0.0, 0.0, 1.0, 0.0) - LUMA) / (1.0 - LUMA.b),
    112.0 * UNIT * (vec4(1.0, 0.0, 0.0, 0.0) - LUMA) / (1.0 - LUMA.r),
    vec4(0.0, 0.0, 0.0, TOP));
const vec4 OFFSETS = UNIT * vec4(16.0, 128.0, 128.0, 0.0);

vec4 pixel(int x, int y) {
    return texelFetch(source, ivec2(max(x, 0), FLIP == 1 ? textureSize(source, 0).y - 1 - y : y), 0);
}

vec4 column(int x, int y) {
    return SUBSAMPLE_Y == 1 ? pixel(x, y) : 0.5 * (pixel(x, y) + pixel(x, y + 1));
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) * ivec2(SUBSAMPLE_X, SUBSAMPLE_Y);
    vec4 colour = column(at.x, at.y);
    if (SUBSAMPLE_X == 2) colour = 0.5 * colour + 0.25 * (column(at.x - 1, at.y) + column(at.x + 1, at.y));
    const int NEXT = (CHANNEL + 1) % 4;
    vec2 exact = vec2(dot(colour, WEIGHTS[CHANNEL]) + OFFSETS[CHANNEL], dot(colour, WEIGHTS[NEXT]) + OFFSETS[NEXT]);
    levels = floor(exact + 0.5) * float(STEPS) / (BITS == 8 ? 255.0 : 65535.0);
}
