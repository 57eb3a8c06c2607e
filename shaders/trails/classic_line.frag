#version 330 core

flat in vec3 colour;
in float across;
out vec4 added;

void main() {
    float coverage = max(1.0 - abs(across), 0.0); // of a pixel, by a line one pixel wide
    added = vec4(floor(colour * coverage + 0.5), 0.0);
}
