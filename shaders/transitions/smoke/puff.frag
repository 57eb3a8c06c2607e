#version 330 core
// A puff is a lumpy dome. Each is added with a weight that grows steeply with its height, so the sum's logarithm
// is the height of whichever stands out most, and neighbours melt into each other: a soft maximum.
#include "billow.glsl"

uniform sampler2D clouds;

in vec2 offset;
in vec2 on_lumps;
flat in vec4 colour;
flat in float radius;
out vec4 front; // the colour by that weight, and the weight
out vec4 body;  // optical depth

void main() {
    float lumps = texture(clouds, on_lumps).w, dome = max(1.0 - dot(offset, offset), 0.0);
    float height = max(dome - 0.9 * (1.0 - lumps), 0.0), depth = colour.a * smoothstep(0.0, 0.5, height);
    front = vec4(colour.rgb, 1.0) * depth * exp(STEEPNESS * radius * height);
    body = vec4(depth);
}
