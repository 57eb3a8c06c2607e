#version 330 core
// The brightness of the `stir` image on the wind's grid. It covers the stage.

uniform sampler2D stir; // sRGB
uniform vec2 shown;     // the share of it, each way

in vec2 uv;
out float shade;

const vec3 SHADE_WEIGHTS = vec3(0.3, 0.5, 0.15); // near luminance, with more for blue
const float BLACK_SHADE = 0.05;                  // so that a black shape on a transparent ground is seen to move

void main() {
    vec4 colour = texture(stir, 0.5 + (uv - 0.5) * shown, 0.5);
    shade = colour.a * (BLACK_SHADE + dot(clamp(colour.rgb, 0.0, 1.0), SHADE_WEIGHTS));
}
