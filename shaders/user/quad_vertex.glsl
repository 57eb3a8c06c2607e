// The vertex shader for every format but ISF.

uniform float fx_aspect;

out vec2 fx_uv;      // 0 to 1, from the bottom left
out vec2 fx_surface; // picture heights from the centre: GLSL Sandbox's surfacePosition

void main() {
    fx_uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    fx_surface = (fx_uv - 0.5) * vec2(fx_aspect, 1.0);
    gl_Position = vec4(2.0 * fx_uv - 1.0, 0.0, 1.0);
}
