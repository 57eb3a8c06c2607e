#version 330 core
#include "lib/classic.glsl"

uniform sampler2D density;
uniform sampler2D wind;
uniform int wind_from; // the column where the wind map starts

out vec4 picture;

void main() {
    ivec2 place = canvasPixel(), texel = place & (SIDE - 1);
    picture = place.x < wind_from
        ? pictureOfBytes(ivec3(texelFetch(density, texel, 0).rrr), 0.0)
        : pictureOfBytes(ivec3(texelFetch(wind, texel, 0).rg, 0), 1.0);
}
