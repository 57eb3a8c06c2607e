#version 330 core
// Where each point of the picture looks in the texture, and how it is lit.

uniform sampler2D maps; // the x map and the y map: mean 0, deviation 1
uniform float aspect;
uniform vec2 cell;      // of this grid, in uv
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
out vec4 bend; // texture coordinate, brightness, sheen

const mat2 ASKEW = mat2(0.64, 0.48, -0.48, 0.64); // so that the folds never line up with the maps

void main() {
    // The outer cells lie on the picture's very edge, so that the draw never runs out of grid.
    vec2 screen = (uv - 0.5) / max(1.0 - cell, 1e-3);
    vec2 place = screen * vec2(aspect, 1.0);

    vec2 on_map = place / map_size;
    vec2 swell = texture(maps, ASKEW * on_map + fold_scroll).xy;
    on_map += 0.035 * fold * swell;
    vec2 clouds = vec2(texture(maps, on_map + x_scroll).x, texture(maps, on_map + y_scroll).y);
    vec2 ripple = sin(50.0 * on_map.yx + vec2(wobble_angle, -wobble_angle));
    vec2 pushed = place + 0.5 * strength * (clouds + 0.6 * wobble * ripple);

    float window = max(0.0, 1.0 - 0.9 * abs(0.6 * screen.x - screen.y + 0.25 + 0.1 * swell.y));
    float shade = 0.22 * clamp(swell.x - 0.5 * clouds.y, -2.0, 2.0) - 0.9 * dot(screen, screen);
    float sheen = 0.035 * polish * window * window * window * window * smoothstep(1.0, 0.7, window * 0.9);
    bend = vec4(pushed / texture_size + 0.5, exposure * exp2(1.6 * polish * shade), exposure * sheen);
}
