#version 330 core
// A classic canvas in the output, with hard pixels and bars where it does not reach.

uniform usampler2D canvas; // top row first
flat in ivec4 box;         // x, y, width and height, from the output's top left
flat in vec2 shrink;       // canvas pixels to one of the output
flat in int height;
flat in uint bar;

out uint pixel;

void main() {
    ivec2 place = ivec2(int(gl_FragCoord.x), height - 1 - int(gl_FragCoord.y)) - box.xy;
    ivec2 inside = clamp(place, ivec2(0), box.zw - 1);
    ivec2 texel = ivec2((vec2(inside) + 0.5) * shrink);
    pixel = place == inside ? texelFetch(canvas, texel, 0).r : bar;
}
