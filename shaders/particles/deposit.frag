#version 330 core
// The scent that one agent leaves on its texel in one tick.

uniform int count;
uniform float fade, time_step;
uniform vec2 resolution;

out vec4 deposit;

void main() {
    // All together make up for what fades, so the mean scent stays near 1 whatever the count and the fade are.
    deposit = vec4(fade * time_step * resolution.x * resolution.y / float(count), 0.0, 0.0, 0.0);
}
