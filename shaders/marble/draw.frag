#version 330 core
// Two scrolling cloud maps and a sine wobble say where each pixel looks in the texture.
#include "lib/material.glsl"

uniform sampler2D maps;  // the x map and the y map, smoother in xy and rougher in zw: mean 0, deviation 1
uniform float roughness; // 0 to 1, between those two
uniform float aspect;
uniform float map_size; // picture heights
uniform vec2 x_scroll;
uniform vec2 y_scroll;
uniform vec2 fold_scroll;
uniform float wobble_angle;
uniform vec2 texture_size; // picture heights
uniform float strength;
uniform float fold;
uniform float wobble;
uniform float polish;
uniform float exposure;

in vec2 uv;
out vec4 light;

const mat2 ASKEW = mat2(0.64, 0.48, -0.48, 0.64); // so that the folds never line up with the maps

vec2 cloudsAt(vec2 place) {
    vec4 both = texture(maps, place);
    return mix(both.xy, both.zw, roughness);
}

void main() {
    vec2 screen = uv - 0.5, place = screen * vec2(aspect, 1.0);

    vec2 on_map = place / map_size;
    vec2 swell = cloudsAt(ASKEW * on_map + fold_scroll);
    on_map += 0.035 * fold * swell;
    vec2 clouds = vec2(cloudsAt(on_map + x_scroll).x, cloudsAt(on_map + y_scroll).y);
    vec2 ripple = sin(50.0 * on_map.yx + vec2(wobble_angle, -wobble_angle));
    vec2 on_texture = (place + 0.5 * strength * (clouds + 0.6 * wobble * ripple)) / texture_size + 0.5;
    vec3 colour = materialColour(materialAt(on_texture, mipLevel(dFdx(on_texture), dFdy(on_texture))));

    float off_glare = 0.6 * screen.x - screen.y + 0.25 + 0.1 * swell.y;
    float stops = 0.3 * clamp(swell.x - 0.5 * clouds.y, -2.0, 2.0) + 0.5 * exp(-20.0 * off_glare * off_glare)
        - 1.5 * dot(screen, screen);
    light = vec4(colour * exposure * exp2(polish * stops), 1.0);
}
