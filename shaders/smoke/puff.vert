#version 330 core
// The box round a stroke, so that only the pixels near it are shaded.
#include "smoke/stage.glsl"

uniform float radius;

in vec4 segment;
flat out vec4 path;
out vec2 place;

void main() {
    vec2 low = min(segment.xy, segment.zw) - 3.0 * radius, high = max(segment.xy, segment.zw) + 3.0 * radius;
    path = segment;
    place = mix(low, high, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    gl_Position = vec4(2.0 * inUv(place) - 1.0, 0.0, 1.0);
}
