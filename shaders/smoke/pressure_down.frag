#version 330 core
#include "smoke/pressure.glsl"

uniform sampler2D partial;
uniform sampler2D pressure;

out float solved;

void main() {
    solved = PRESSURE_KEPT * cellAt(pressure, 0, 0).r + dot(weights[0], cellAt(partial, 0, 0));
    for (int i = 1; i <= REACH; i++) {
        solved += dot(weights[i], cellOrAir(partial, ivec2(0, i)) + cellOrAir(partial, ivec2(0, -i)));
    }
}
