// What the passes of the pressure solve share. effects/pressure.py explains it and makes the weights.
#include "smoke/grid.glsl"

const int REACH = 10;
const float PRESSURE_KEPT = 0.9; // of the last tick's, as a first guess

uniform vec4 weights[REACH + 1];

// Past the edge there is open air, which pushes on nothing.
vec4 cellOrAir(sampler2D grid, ivec2 offset) {
    ivec2 cell = ivec2(gl_FragCoord.xy) + offset;
    ivec2 inside = clamp(cell, ivec2(0), textureSize(grid, 0) - 1);
    return cell == inside ? texelFetch(grid, inside, 0) : vec4(0.0);
}
