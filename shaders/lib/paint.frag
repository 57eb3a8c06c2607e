#version 330 core
// Colours a texture. It holds roots of light, whose mipmaps keep thin bright lines from blooming.
#include "lib/srgb.glsl"

uniform sampler2D source;
uniform sampler2D palette;
uniform bool use_palette;
flat in float glow; // all but the brightest parts are dimmed by 1 + glow; the effect makes up for it

out vec4 root;

void main() {
    vec4 texel = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
    vec3 colour = texel.rgb * texel.a; // over black
    float grey = dot(colour, vec3(0.2126, 0.7152, 0.0722));
    vec3 from_palette = texture(palette, vec2((grey * 255.0 + 0.5) / 256.0, 0.5)).rgb;
    float gain = (1.0 + glow * smoothstep(0.55, 1.0, grey)) / (1.0 + glow);
    root = vec4(sqrt((use_palette ? from_palette : decodeSrgb(colour)) * gain), 1.0);
}
