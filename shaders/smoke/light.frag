#version 330 core
// All the lighting that is smooth, on a coarse grid.
#include "stage.glsl"

uniform sampler2D dye; // shrunk to this grid
uniform sampler2D halo;
uniform sampler2D airflow;
uniform vec2 to_light;
uniform float shadow;
uniform float glow;
uniform float haze;
uniform float veils; // they are thin, so they cast less shadow and glow less

in vec2 uv;
out vec4 lighting; // light scattered by the air, and light on the smoke

const int STEPS = 6; // samples of the smoke, on the way to the light

const float FIRST_STEP = 0.008;      // picture heights towards the light
const float STEP_GROWTH = 0.002;     // times the square of the step's number
const float AMBIENT = 0.2;           // light on smoke that is wholly in shadow
const float KEY_LIGHT = 3.9;         // and what is added where nothing blocks it
const float SHADOW_DENSITY = 0.8;    // how much a unit of smoke blocks
const float VEIL_SHADOW_LOSS = 0.65; // the share of that which veils let through
const float VEIL_GLOW_LOSS = 0.6;    // the share of the glow of hot smoke that veils lack
const float HAZE_GAIN = 0.3;         // light in the air, when `haze` is 1
const float HAZE_DENSITY = 0.7;      // how much thick smoke dims its own haze

void main() {
    vec2 forwards = inUv(to_light), sideways = inUv(vec2(to_light.y, -to_light.x));
    float blocked = 0.0;
    for (int i = 1; i <= STEPS; i++) {
        // A widening zigzag: the further the smoke, the softer its shadow.
        float away = FIRST_STEP * float(i) + STEP_GROWTH * float(i * i);
        float side = 0.25 * float(2 * (i & 1) - 1);
        blocked += texture(dye, uv + away * (forwards + side * sideways)).a;
    }
    // Light that has bounced gets further than an exponential allows, and without it thick smoke goes flat.
    float on_smoke = AMBIENT + KEY_LIGHT / (1.0 + SHADOW_DENSITY * shadow * (1.0 - VEIL_SHADOW_LOSS * veils) * blocked)
        + glow * (1.0 - VEIL_GLOW_LOSS * veils) * texture(airflow, uv).z;
    vec4 around = texture(halo, uv);
    lighting = vec4(HAZE_GAIN * haze * around.rgb / (1.0 + HAZE_DENSITY * around.a), on_smoke);
}
