// Classic looks count pixels from the top left and keep every buffer top row first.
#include "lib/pixel.glsl"
#include "lib/transparency.glsl"

ivec2 canvasPixel() {
    return ivec2(gl_FragCoord.xy);
}

// An image as 256×256 bytes that wrap. Stills are that size already; video and effects may not be.
ivec3 imageBytes(sampler2D image, ivec2 place) {
    ivec2 size = textureSize(image, 0);
    ivec2 texel = ((2 * (place & 255) + 1) * size) >> 9;
    vec4 colour = texelFetch(image, ivec2(texel.x, size.y - 1 - texel.y), 0);
    return ivec3(colour.rgb * colour.a * 255.0 + 0.5); // over black
}

uint opaque(ivec3 bytes) {
    return packBytes(ivec4(bytes, 255));
}

// Light on the black stage or, when TRANSPARENT is defined, on nothing.
uint onStage(vec3 bytes) {
#ifdef TRANSPARENT
    return packPixel(liftOffBlack(bytes / 255.0, 0.0), 0.5);
#else
    return opaque(ivec3(bytes));
#endif
}
