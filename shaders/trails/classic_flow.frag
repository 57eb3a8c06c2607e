#version 330 core
// Blurs the canvas and moves it to the right. The leftmost columns keep what they hold.
#include "lib/classic.glsl"
#include "lib/flash.glsl"

const int SCROLL = 5;

uniform sampler2D canvas;

out vec4 flowed;

void main() {
    ivec2 place = canvasPixel();
    place.x -= place.x < SCROLL ? 0 : SCROLL;
    flowed = vec4(flashBlur(canvas, place), 0.0);
}
