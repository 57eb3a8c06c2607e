#version 330 core
// Moves the canvas by whole pixels, blurs it along one axis and fades it. The two axes take turns, tick by tick.
#include "lib/half.glsl"

uniform sampler2D canvas;
uniform ivec2 shift;  // pixels, in this tick
uniform ivec2 reach;  // to each side tap
uniform vec2 weights; // of the middle tap and of each side one
uniform uint frame;
uniform vec4 kept;    // of light and of shine

out vec4 flowed; // light, and shine

// Three taps round a pixel. Beyond its edges the canvas is black.
vec4 blurredAt(ivec2 wanted) {
    ivec2 last = textureSize(canvas, 0) - 1;
    ivec2 source = clamp(wanted, ivec2(0), last);
    vec4 sides = texelFetch(canvas, max(source - reach, 0), 0) + texelFetch(canvas, min(source + reach, last), 0);
    vec2 taken = source == wanted ? weights : vec2(0.0);
    return taken.x * texelFetch(canvas, source, 0) + taken.y * sides;
}

// THE TRICK: the canvas is never cleared. Every tick scrolls, blurs and fades it a little, so the lines that
// sweep.vert adds stream away as sheets. FLOOR is taken off as well, or a faint haze would stay for ever.
void main() {
    vec4 blurred = blurredAt(ivec2(gl_FragCoord.xy) - shift);
    flowed = ditherToHalf(max(kept * blurred - FLOOR, 0.0), frame);
}
