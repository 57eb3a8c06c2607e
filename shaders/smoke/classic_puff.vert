#version 330 core
// One square of smoke an instance.

in vec4 square; // corner, side, amount
flat out float amount;

void main() {
    vec2 corner = square.xy + square.z * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    amount = square.w;
    gl_Position = vec4(2.0 * corner / float(SIDE) - 1.0, 0.0, 1.0);
}
