#version 330 core
// An image at the size of the picture, cropped to its aspect.

uniform sampler2D source;
uniform vec2 shown; // share of the image's width and height

in vec2 uv;
out vec4 colour;

void main() {
    colour = texture(source, 0.5 + (uv - 0.5) * shown);
}
