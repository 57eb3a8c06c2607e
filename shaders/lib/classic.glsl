// Classic looks count pixels from the top left and keep every buffer top row first.
#include "lib/half.glsl"
#include "lib/srgb.glsl"

ivec2 canvasPixel() {
    return ivec2(gl_FragCoord.xy);
}

// An sRGB image as 256×256 bytes that wrap. Stills are that size already; video and effects may not be.
ivec3 imageBytes(sampler2D image, ivec2 place) {
    ivec2 size = textureSize(image, 0);
    ivec2 texel = ((2 * (place & 255) + 1) * size) >> 9;
    vec4 colour = texelFetch(image, ivec2(texel.x, size.y - 1 - texel.y), 0);
    return ivec3(colour.rgb * colour.a * 255.0 + 0.5); // over black
}

// A half float is fine enough for the output pass to get the very same bytes back.
// With an alpha of 0 they are light that hides nothing.
vec4 pictureOfBytes(ivec3 bytes, float alpha) {
    return roundToHalf(vec4(decodeSrgb(vec3(bytes) / 255.0), alpha));
}
