#version 330 core
// One square of smoke an instance.

const float SIDE = 512.0;

in vec4 square; // corner, side, amount
flat out float amount;

void main() {
    vec2 corner = square.xy + square.z * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    amount = square.w;
    gl_Position = vec4(2.0 * corner / SIDE - 1.0, 0.0, 1.0);
}
