#version 330 core
// Colours a texture into linear light, so that its mipmaps average light.
#include "lib/srgb.glsl"

uniform sampler2D source;
uniform sampler2D palette;
uniform bool use_palette;
uniform float glow;

out vec4 light;

void main() {
    vec3 colour = texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb;
    float grey = dot(colour, vec3(0.2126, 0.7152, 0.0722));
    vec3 from_palette = texture(palette, vec2((grey * 255.0 + 0.5) / 256.0, 0.5)).rgb;
    float brightest = smoothstep(0.55, 1.0, grey);
    light = vec4((use_palette ? from_palette : decodeSrgb(colour)) * (1.0 + glow * brightest), 1.0);
}
