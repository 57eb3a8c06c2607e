#version 330 core
#include "smoke/views.glsl"

in vec2 uv;
out uint pixel;

void main() {
    pixel = windView(uv);
}
