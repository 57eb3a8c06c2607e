#version 330 core
// One agent as a speck of light.
#include "glow.glsl"

uniform int count;
uniform vec2 resolution;

flat in vec2 place;
out vec4 light;

void main() {
    float pixels_each = resolution.x * resolution.y / float(count); // so that the sum is as bright at any size
    light = vec4(0.015 * pixels_each * colourAt(place), 0.0);
}
