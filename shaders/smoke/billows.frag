#version 330 core
// Thick smoke as a body of soft lumps, which the air carries and the light rounds.
#include "lib/math.glsl"
#include "smoke/stage.glsl"

uniform sampler2D thickness; // blurred
uniform sampler2D lumps;     // height, and its slope; one picture height across
uniform sampler2D drift;
uniform sampler2D wind;
uniform float ahead;   // seconds since the last tick
uniform vec4 origins;  // of the two maps of lumps
uniform vec2 widths;   // of the picture, on each
uniform vec2 sunk;     // of each: 0 in the middle of its life, and 1 at its ends
uniform vec2 to_light;
uniform float shadow;
uniform float billows;

in vec2 uv;
out vec2 body; // the light on it, and how much it hides

float thicknessAt(vec2 place) {
    float mean = dot(texture(thickness, inUv(place)), vec4(0.25));
    return mean / (mean + 1.1);
}

void main() {
    vec2 place = onStage(uv) - texture(wind, uv).xy * ahead;
    vec4 on_maps = inUv(place).xyxy * vec4(widths.x, 1.0, widths.y, 1.0) - texture(drift, inUv(place)) + origins;
    // One map's lumps swell up through the other's.
    vec3 first = texture(lumps, on_maps.xy).xyz, second = texture(lumps, on_maps.zw).xyz;
    float lead = first.x - second.x + 1.2 * (sunk.y - sunk.x);
    vec3 lump = mix(second, first, smoothstep(-0.15, 0.15, lead));

    // Each lump takes the thickness at its own middle, so that the outline is made of whole lumps.
    place += 0.012 * lump.yz;
    float here = thicknessAt(place), near = thicknessAt(place + 0.025 * to_light), far = thicknessAt(place + 0.08 * to_light);
    float facing = 0.45 - 0.4 * dot(lump.yz, to_light) + 2.2 * (here - near);
    float lit = smoothstep(-0.3, 1.3, mix(0.6, facing, min(shadow, 1.0))) / (1.0 + 4.0 * shadow * far * near);
    body = vec2((0.06 + lit) * (0.35 + lump.x), billows * smoothstep(0.08, 0.42, here - 0.42 * (1.0 - lump.x)));
}
