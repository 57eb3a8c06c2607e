#version 330 core
#include "lib/mixing.glsl"

uniform usampler2D leaving;
uniform usampler2D arriving;
flat in float progress; // 0 to 1

out uint pixel;

void main() {
    ivec2 place = ivec2(gl_FragCoord.xy);
    pixel = packMixed(mix(mixable(texelFetch(leaving, place, 0).r), mixable(texelFetch(arriving, place, 0).r), progress));
}
