#version 330 core
// Moves the canvas by whole pixels, blurs it along one axis and fades it.

uniform sampler2D canvas;
flat in ivec2 shift;
flat in ivec2 spread;  // to each side tap
flat in vec2 weights;  // of the middle tap and of each side one, with the fade

out vec4 flowed;

const float FLOOR = 2e-6; // light taken off as well, so that old sheets reach zero

void main() {
    ivec2 last = textureSize(canvas, 0) - 1;
    ivec2 source = clamp(ivec2(gl_FragCoord.xy) - shift, ivec2(0), last); // the edge streams in, so the sheets have no border
    vec3 sides = texelFetch(canvas, max(source - spread, 0), 0).rgb + texelFetch(canvas, min(source + spread, last), 0).rgb;
    flowed = vec4(max(weights.x * texelFetch(canvas, source, 0).rgb + weights.y * sides - FLOOR, 0.0), 0.0);
}
