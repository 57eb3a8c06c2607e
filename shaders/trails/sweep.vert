#version 330 core
// One Bézier span an instance: the band between where it was a tick ago and where it is now.
#include "lib/bezier.glsl"
#include "lib/palette.glsl"

uniform mat4 to_clip;
uniform float softness; // picture heights that the line reaches each way

in vec4 head; // the span's first two control points
in vec4 tail; // and its last two
in vec4 last_head; // the same a tick ago
in vec4 last_tail;
in vec4 style; // brightness, place in the palette's cycle, and the span's start and length along its wave
out vec4 light;
out float across;     // from the middle of the band
out float half_swept;

const float BRIGHTNESS = 0.3;
const float PALETTE_SPAN = 0.3; // the share of the palette's cycle that lies along one wave
const float END_FADE = 0.1;     // the share of a wave that fades out at each end
const float CUSP_DARK = 0.004;  // the curve is dark where its tangent is shorter than this, in picture heights
const float CUSP_CLEAR = 0.04;  // the curve is at full brightness where its tangent is longer than this
const float SHINE_SHARE = 0.4;  // of each of red, green and blue that is given off as white shine too

// The colour and the shine at `t`, from 0 to 1 along the span.
vec4 lightAt(float t) {
    float along = style.z + style.w * t;
    float there_and_back = abs(2.0 * fract(style.y + PALETTE_SPAN * along) - 1.0);
    float ends = smoothstep(0.0, END_FADE, min(along, 1.0 - along));
    // At a cusp the band has no direction to speak of, and would leave a row of dots.
    float cusps = smoothstep(CUSP_DARK, CUSP_CLEAR, length(bezierTangent(head, tail, t)));
    vec3 colour = paletteColour(there_and_back) * (BRIGHTNESS * style.x * ends * cusps);
    return vec4(colour, dot(colour, vec3(SHINE_SHARE)));
}

// THE TRICK: every tick adds a drifting Bézier curve to the canvas, which flow.frag then carries away.
// The article adds a thin line, so a fast curve leaves separate strands. This adds all that the line swept over.
void main() {
    vec2 vertex = stripVertex(gl_VertexID, SEGMENTS);
    float t = vertex.x;
    float side = vertex.y; // -1 or 1
    vec2 now = bezierPoint(head, tail, t);
    vec2 before = bezierPoint(last_head, last_tail, t);
    vec2 normal = bezierNormal(head + last_head, tail + last_tail, t);
    half_swept = 0.5 * dot(now - before, normal);
    across = side * (abs(half_swept) + softness);
    gl_Position = to_clip * vec4(0.5 * (now + before) + across * normal, 0.0, 1.0);
    light = lightAt(t);
}
