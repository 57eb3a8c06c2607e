#version 330 core
#include "lib/finish.glsl"
#include "lib/material.glsl"
#include "lib/table.glsl"

uniform sampler2D bend; // made by marble/bend.frag

in vec2 uv;
out uint pixel;

void main() {
    vec4 bent = lookUp(bend, cellOfUv(uv));
    pixel = finish(surfaceLight(bent.xy, bent.z) * bent.w, 0.92);
}
