#version 330 core
#include "lib/classic.glsl"
#include "lib/transparency.glsl"

uniform sampler2D density;
uniform sampler2D wind;
uniform int wind_from; // the column where the wind map starts

out uint pixel;

void main() {
    ivec2 place = canvasPixel(), texel = place & 511;
    uint smoke = packPixel(liftOffBlack(texelFetch(density, texel, 0).rrr / 255.0, 0.0), 0.5);
    pixel = place.x < wind_from ? smoke : opaque(ivec3(texelFetch(wind, texel, 0).rg, 0));
}
