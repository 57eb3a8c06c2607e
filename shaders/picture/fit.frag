#version 330 core
// A classic canvas in the output, with hard pixels, and black bars where it does not reach.

uniform sampler2D canvas; // top row first
uniform ivec4 box;        // x, y, width and height, from the output's top left
uniform int height;       // of the output
uniform float bar;        // alpha

out vec4 picture;

void main() {
    ivec2 place = ivec2(int(gl_FragCoord.x), height - 1 - int(gl_FragCoord.y)) - box.xy;
    ivec2 inside = clamp(place, ivec2(0), box.zw - 1);
    ivec2 texel = (2 * inside + 1) * textureSize(canvas, 0) / (2 * box.zw);
    picture = place == inside ? texelFetch(canvas, texel, 0) : vec4(0.0, 0.0, 0.0, bar);
}
