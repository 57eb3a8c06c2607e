#version 330 core
#include "lib/classic.glsl"

uniform sampler2D density;
uniform sampler2D wind;
flat in int wind_from; // the column where the wind map starts

out uint pixel;

void main() {
    ivec2 place = canvasPixel(), texel = place & 511;
    uint smoke = onStage(texelFetch(density, texel, 0).rrr);
    pixel = place.x < wind_from ? smoke : opaque(ivec3(texelFetch(wind, texel, 0).rg, 0));
}
