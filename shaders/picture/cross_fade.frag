#version 330 core

uniform sampler2D leaving;
uniform sampler2D arriving;
uniform float progress; // 0 to 1

in vec2 uv;
out vec4 picture;

void main() {
    picture = mix(texture(leaving, uv), texture(arriving, uv), progress);
}
