#version 330 core
#include "lib/classic.glsl"

uniform sampler2D canvas;

out uint pixel;

void main() {
    pixel = onStage(texelFetch(canvas, canvasPixel(), 0).rgb);
}
