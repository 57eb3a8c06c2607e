#version 330 core
// The wind's divergence, less what the first guess at the pressure already takes out.
#include "smoke/pressure.glsl"

uniform sampler2D wind;
uniform sampler2D pressure;

out float divergence;

void main() {
    float outflow = cellAt(wind, 1, 0).x - cellAt(wind, -1, 0).x + cellAt(wind, 0, 1).y - cellAt(wind, 0, -1).y;
    float around = cellAt(pressure, 1, 0).r + cellAt(pressure, -1, 0).r + cellAt(pressure, 0, 1).r + cellAt(pressure, 0, -1).r;
    divergence = 0.5 * outflow - PRESSURE_KEPT * (around - 4.0 * cellAt(pressure, 0, 0).r);
}
