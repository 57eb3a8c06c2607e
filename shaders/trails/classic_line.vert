#version 330 core
// One Bézier span an instance. A strip has no overlaps, so no brighter dots where its segments join.
#include "lib/bezier.glsl"

uniform mat4 to_clip;

in vec4 head;
in vec4 tail;
in vec4 ink; // colour from 0 to 255, and alpha
flat out vec3 colour;
out float across; // pixels from the line

void main() {
    vec2 vertex = stripVertex(gl_VertexID, SEGMENTS);
    colour = ink.rgb * ink.a;
    across = vertex.y;
    vec2 place = bezierPoint(head, tail, vertex.x) + across * bezierNormal(head, tail, vertex.x);
    gl_Position = to_clip * vec4(place, 0.0, 1.0);
}
