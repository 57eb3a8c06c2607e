#version 330 core
// Shows the buffer that a user's last pass drew into.
#include "user/to_picture.glsl"

uniform sampler2D source;

in vec2 uv;

void fx_main() {
    fx_colour = texture(source, uv);
}
