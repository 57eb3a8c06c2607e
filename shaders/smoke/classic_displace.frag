#version 330 core
// Flash's DisplacementMapFilter, in its 8.8 fixed point, wrapping at the edges.
#include "lib/classic.glsl"
#include "lib/flash.glsl"

const int SCALE = 5;

uniform sampler2D density;
uniform sampler2D wind;

out float displaced;

int weighted(ivec2 place, int across, int down) {
    return int(storedBytes(density, place & (SIDE - 1)).r) * ((across * down) >> 8);
}

void main() {
    ivec2 place = canvasPixel();
    ivec2 source = 256 * (place + SIDE) + (ivec2(texelFetch(wind, place, 0).rg) - 128) * SCALE;
    ivec2 corner = source >> 8, far = source & 255, near = 256 - far;
    int sum = weighted(corner, near.x, near.y) + weighted(corner + ivec2(1, 0), far.x, near.y)
        + weighted(corner + ivec2(0, 1), near.x, far.y) + weighted(corner + 1, far.x, far.y);
    displaced = float(sum >> 8);
}
