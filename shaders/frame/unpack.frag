#version 330 core
// A frame as ordinary colours, multiplied by their alpha as a compositor wants them, in a target of the same size.
#include "lib/pixel.glsl"

uniform usampler2D frame;

in vec2 uv;
out vec4 colour;

void main() {
    colour = unpackPixel(texelFetch(frame, ivec2(uv * vec2(textureSize(frame, 0))), 0).r);
    colour.rgb *= colour.a;
}
