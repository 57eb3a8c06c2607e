#version 330 core
// "Demo Tricks: Tunnel Effects".
#include "lib/classic.glsl"

uniform sampler2D picture;
uniform isampler2D table; // each pixel's angle and depth, as a texture column and row
flat in ivec2 offset;     // turned and flown so far

out uint pixel;

void main() {
    pixel = opaque(imageBytes(picture, texelFetch(table, canvasPixel(), 0).xy + offset));
}
