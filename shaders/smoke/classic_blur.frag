#version 330 core
#include "lib/classic.glsl"
#include "lib/flash.glsl"

uniform sampler2D wind;

out vec2 blurred;

void main() {
    blurred = vec2(flashBlur(wind, canvasPixel()).rg);
}
