#version 330 core
// Two triangles over each puff.
#include "lib/hash.glsl"
#include "transitions/stage.glsl"

uniform sampler2D puffs, puff_colours;

out vec2 offset;       // from the puff's centre, in its radii
out vec2 on_lumps;     // its place in the tile of lumps, which rolls over as it ages
flat out vec4 colour;
flat out float radius; // in units

const vec2 CORNERS[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(-1, 1), vec2(-1, 1), vec2(1, -1), vec2(1, 1));

void main() {
    measure();
    int number = gl_VertexID / 6, columns = textureSize(puffs, 0).x;
    ivec2 texel = ivec2(number % columns, number / columns);
    vec4 puff = texelFetch(puffs, texel, 0);
    vec2 chance = vec2(random(uint(2 * number + 7)), random(uint(2 * number + 8)));
    float roll = TAU * chance.x + 3.0 * (chance.y - 0.5) * puff.w;

    offset = CORNERS[gl_VertexID % 6];
    on_lumps = chance + mat2(cos(roll), sin(roll), -sin(roll), cos(roll)) * offset * 0.19;
    colour = texelFetch(puff_colours, texel, 0);
    radius = puff.z / unit;
    gl_Position = vec4(2.0 * uvOf(puff.xy + offset * puff.z) - 1.0, 0.0, 1.0);
}
