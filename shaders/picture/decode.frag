#version 330 core
// sRGB with straight alpha, as a picture.
#include "lib/half.glsl"
#include "lib/srgb.glsl"

uniform sampler2D source;
uniform bool over_black; // as a viewer lays it there

out vec4 picture;

void main() {
    vec4 colour = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    if (over_black) colour = vec4(colour.rgb * colour.a, 1.0);
    picture = roundToHalf(vec4(decodeSrgb(colour.rgb) * colour.a, colour.a));
}
