#version 330 core
// A share of a picture, to be added to others.

uniform sampler2D source;
uniform float weight;

in vec2 uv;
out vec4 share;

void main() {
    share = weight * texture(source, uv);
}
