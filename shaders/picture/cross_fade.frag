#version 330 core

uniform sampler2D leaving;
uniform sampler2D arriving;
uniform float progress; // 0 to 1

out vec4 picture;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    picture = mix(texelFetch(leaving, pixel, 0), texelFetch(arriving, pixel, 0), progress);
}
