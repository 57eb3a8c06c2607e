// A cubic span is two vec4s: `head` is its start and first handle, `tail` its second handle and end.

vec2 bezierPoint(vec4 head, vec4 tail, float t) {
    float s = 1.0 - t;
    return s * s * (s * head.xy + 3.0 * t * head.zw) + t * t * (3.0 * s * tail.xy + t * tail.zw);
}

// A third of the derivative.
vec2 bezierTangent(vec4 head, vec4 tail, float t) {
    float s = 1.0 - t;
    return s * s * (head.zw - head.xy) + 2.0 * s * t * (tail.xy - head.zw) + t * t * (tail.zw - tail.xy);
}

// Unit length, to the left of the curve; zero where the curve stands still.
vec2 bezierNormal(vec4 head, vec4 tail, float t) {
    vec2 tangent = bezierTangent(head, tail, t);
    return vec2(-tangent.y, tangent.x) / max(length(tangent), 1e-12);
}

// A span is drawn as a strip of vertex pairs: x is t, and y the side, -1 or 1.
vec2 stripVertex(int vertex, int segments) {
    return vec2(float(vertex >> 1) / float(segments), float(2 * (vertex & 1) - 1));
}
