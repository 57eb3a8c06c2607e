#version 330 core
// One triangle that covers the target.

out vec2 uv; // 0 to 1 over the target, from the bottom left

void main() {
    uv = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
    gl_Position = vec4(2.0 * uv - 1.0, 0.0, 1.0);
}
