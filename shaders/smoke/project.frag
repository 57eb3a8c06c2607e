#version 330 core
// Lets the pressure push back, so that air goes round instead of piling up. Notes the curl as well.
#include "smoke/grid.glsl"

uniform sampler2D wind;
uniform sampler2D pressure;
flat in float share; // of the push, 0 to 1

out vec4 projected;

void main() {
    vec4 here = cellAt(wind, 0, 0);
    vec2 slope = 0.5 * vec2(
        cellAt(pressure, 1, 0).r - cellAt(pressure, -1, 0).r,
        cellAt(pressure, 0, 1).r - cellAt(pressure, 0, -1).r);
    float curl = 0.5 * (cellAt(wind, 1, 0).y - cellAt(wind, -1, 0).y - cellAt(wind, 0, 1).x + cellAt(wind, 0, -1).x);
    projected = vec4(here.xy - share * slope, here.z, curl);
}
