#version 330 core
// Everything smooth that the draw needs, on the wind grid.
#include "smoke/stage.glsl"

uniform sampler2D density; // shrunk to this grid
uniform sampler2D wind;
flat in vec2 to_light; // one picture height, in uv
flat in float shadow;
flat in float glow;
flat in float ahead; // seconds since the last tick

in vec2 uv;
out vec4 lighting; // how far the smoke has moved since that tick, light that gets through, own light

const int STEPS = 8;

void main() {
    vec4 air = texture(wind, uv);
    vec2 moved = inUv(air.xy * ahead);
    vec2 sideways = inUv(onStage(to_light).yx * vec2(1.0, -1.0));
    float blocked = 0.0;
    for (int i = 1; i <= STEPS; i++) {
        // A widening zigzag: the further the smoke, the softer its shadow.
        float away = 0.006 * float(i) + 0.0012 * float(i * i);
        float side = 0.25 * float(2 * (i & 1) - 1);
        blocked += texture(density, uv - moved + away * (to_light + side * sideways)).a;
    }
    lighting = vec4(moved, 1.0 / (1.0 + 0.35 * shadow * blocked), glow * air.z);
}
