#version 330 core
// The middle of an image, at the size of the target.

uniform sampler2D source;
uniform vec2 shown; // share of the image's width and height; negative flips it

in vec2 uv;
out vec4 colour;

void main() {
    colour = texture(source, 0.5 + (uv - 0.5) * shown);
}
