#version 330 core
#include "lib/finish.glsl"
#include "lib/material.glsl"
#include "lib/table.glsl"
#include "tunnel/split.glsl"

uniform sampler2D walls; // made by tunnel/wall.frag
flat in vec2 rows;       // of the texture: in one radius, and flown so far
flat in float fog_depth; // radii
flat in vec3 fog_light;
flat in vec3 end_light;

in vec2 uv;
out uint pixel;

void main() {
    vec2 cell = cellOfUv(uv);
    cell.x += cell.x < split - 1.5 ? 0.0 : OVERLAP;
    vec4 wall = lookUp(walls, cell);
    vec3 surface = surfaceLight(vec2(wall.x, wall.y * rows.x + rows.y), wall.z);

    float depth = max(wall.y, 0.0);
    float far = depth / (depth + fog_depth);
    float veil = far * far * far;
    pixel = finish(surface * wall.w + (fog_light + end_light * (veil * far)) * veil, 0.6);
}
