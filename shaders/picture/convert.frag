#version 330 core
// A finished picture for another pass to read: linear and premultiplied, or OVER_BLACK, or straight SRGB.
#include "lib/half.glsl"
#include "picture/read.glsl"

in vec2 uv;
out vec4 colour;

void main() {
    colour = readPicture(uv);
#if SRGB
    colour = unpremultiply(colour);
#elif OVER_BLACK
    colour = unpremultiply(colour);
    colour = roundToHalf(vec4(decodeSrgb(colour.rgb * colour.a), 1.0));
#else
    colour = roundToHalf(colour);
#endif
}
