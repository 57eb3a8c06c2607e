#version 330 core
#include "lib/finish.glsl"
#include "lib/tiling.glsl"

uniform sampler2D bend;
uniform vec2 cell; // of the bend grid, in uv
uniform sampler2D material;

in vec2 uv;
out uint pixel;

void main() {
    vec4 bent = texture(bend, 0.5 + (uv - 0.5) * (1.0 - cell));
    pixel = finish(texture(material, tiled(bent.xy)).rgb * bent.z + bent.w, 0.85);
}
