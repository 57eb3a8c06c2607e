#version 330 core
// Linear light, from a buffer in which each texel is a sum of samples.
#include "lib/tonemap.glsl"

uniform sampler2D source;
uniform float knee;

out vec4 light;

void main() {
    light = finiteLight(vec4(lightOfSum(texelFetch(source, ivec2(gl_FragCoord.xy), 0), knee), 1.0));
}
