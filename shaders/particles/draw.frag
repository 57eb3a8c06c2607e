#version 330 core
// The scent as light, shaded as if its veins stood out of the picture.
#include "glow.glsl"

uniform float aspect;

in vec2 uv;
out vec4 light;

const vec2 TO_THE_LAMP = vec2(-0.0015, 0.002); // in picture heights

void main() {
    float amount = texture(scent, uv).r, nearer = texture(scent, uv + TO_THE_LAMP / vec2(aspect, 1.0)).r;
    float lit = clamp((amount + 0.5) / (nearer + 0.5), 0.3, 2.0); // above 1 on a slope that faces the lamp
    light = vec4(0.27 * pow(amount, 0.85) * lit * lit * colourAt(uv), 0.0);
}
