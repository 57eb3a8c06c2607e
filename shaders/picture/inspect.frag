#version 330 core
// Any buffer as a picture, for the panel.

#if INTEGER
uniform isampler2D source;
#else
uniform sampler2D source;
#endif
uniform vec2 range;  // the values shown as black and as white
uniform int channel; // -1 for red, green and blue together
uniform bool top_row_first;

in vec2 uv;
out vec4 colour;

void main() {
    ivec2 texel = ivec2(vec2(uv.x, top_row_first ? uv.y : 1.0 - uv.y) * vec2(textureSize(source, 0)));
    vec4 value = vec4(texelFetch(source, texel, 0));
    vec3 shown = channel < 0 ? value.rgb : vec3(value[max(channel, 0)]);
    colour = vec4((shown - range.x) / (range.y - range.x), 1.0);
}
