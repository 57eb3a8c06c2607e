#include "user/isf.glsl"

out vec2 isf_FragNormCoord;

// A quad, since a user's vertex shader may move or clamp its corners.
vec2 fx_corner() {
    return vec2(gl_VertexID & 1, gl_VertexID >> 1);
}

vec4 fx_ftransform() {
    return vec4(2.0 * fx_corner() - 1.0, 0.0, 1.0);
}

void isf_vertShaderInit() {
    isf_FragNormCoord = fx_corner();
    gl_Position = fx_ftransform();
}
