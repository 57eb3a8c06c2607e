#version 330 core
// Where each point of the picture looks in the texture, and how it is lit.
#include "lib/table.glsl"

uniform sampler2D maps; // the x map and the y map: mean 0, deviation 1
flat in float aspect;
flat in float map_size; // picture heights
flat in vec2 x_scroll;
flat in vec2 y_scroll;
flat in vec2 fold_scroll;
flat in float wobble_angle;
flat in vec2 texture_size; // picture heights
flat in vec2 texels;
flat in float strength;
flat in float fold;
flat in float wobble;
flat in float polish;
flat in float exposure;

out vec4 bend; // texture coordinate, mipmap level, brightness

const mat2 ASKEW = mat2(0.64, 0.48, -0.48, 0.64); // so that the folds never line up with the maps

void main() {
    vec2 screen = uvOfCell(floor(gl_FragCoord.xy)) - 0.5;
    vec2 place = screen * vec2(aspect, 1.0);

    vec2 on_map = place / map_size;
    vec2 swell = texture(maps, ASKEW * on_map + fold_scroll).xy;
    on_map += 0.035 * fold * swell;
    vec2 clouds = vec2(texture(maps, on_map + x_scroll).x, texture(maps, on_map + y_scroll).y);
    vec2 ripple = sin(50.0 * on_map.yx + vec2(wobble_angle, -wobble_angle));
    vec2 pushed = place + 0.5 * strength * (clouds + 0.6 * wobble * ripple);

    vec2 on_texture = pushed / texture_size + 0.5;

    float off_glare = 0.6 * screen.x - screen.y + 0.25 + 0.1 * swell.y;
    float stops = 0.3 * clamp(swell.x - 0.5 * clouds.y, -2.0, 2.0) + 0.5 * exp(-20.0 * off_glare * off_glare) - 1.5 * dot(screen, screen);
    bend = vec4(on_texture, mipLevel(on_texture, texels), exposure * exp2(polish * stops));
}
