#version 330 core
#include "lib/classic.glsl"

uniform sampler2D canvas;

out vec4 picture;

void main() {
    picture = pictureOfBytes(ivec3(texelFetch(canvas, canvasPixel(), 0).rgb), 0.0);
}
