#version 330 core
#include "lib/classic.glsl"
#include "lib/transparency.glsl"

uniform sampler2D canvas;

out uint pixel;

void main() {
    pixel = packPixel(liftOffBlack(texelFetch(canvas, canvasPixel(), 0).rgb / 255.0, 0.0), 0.5);
}
