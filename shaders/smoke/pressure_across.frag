#version 330 core
#include "smoke/pressure.glsl"

uniform sampler2D divergence;

out vec4 partial;

void main() {
    partial = weights[0] * cellAt(divergence, 0, 0).r;
    for (int i = 1; i <= REACH; i++) {
        partial += weights[i] * (cellOrAir(divergence, ivec2(i, 0)).r + cellOrAir(divergence, ivec2(-i, 0)).r);
    }
}
