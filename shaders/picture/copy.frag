#version 330 core
// A bilinear copy, at any size.

uniform sampler2D source;

in vec2 uv;
out vec4 colour;

void main() {
    colour = texture(source, uv);
}
