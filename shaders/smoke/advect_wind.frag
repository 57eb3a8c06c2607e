#version 330 core
// Carries the wind along itself and applies every force. Speeds are in picture heights a second.
#include "brush.glsl"
#include "forces.glsl"
#include "grid.glsl"
#include "stage.glsl"

uniform sampler2D source;
uniform float amount;
uniform float heat_kept; // a tick
uniform int hands;
uniform vec4 segments[MOST_HANDS]; // each pointer's path this tick
uniform float are_down[MOST_HANDS];
uniform float radius;
uniform float calmed; // share of the way to rest, a tick

in vec2 uv;
out vec4 advected;

const float TOP_SPEED = 2.5;
const float WIND_BRUSH = 1.3;     // how many times wider a pointer paints wind than smoke
const float HAND_GRIP = 0.35;     // the share of the way to a pointer's velocity that the air goes in a tick, at speed 1
const float MOST_HAND_GRIP = 0.9;
const float FULL_WARMTH = 1.5;    // the warmth of the air at a source
const float SOURCE_WARMING = 1.5; // the share of the way to full warmth in a tick, for a unit of fresh smoke
const float PRESS_WARMING = 0.25; // the share of the way to full warmth in a tick, under a pressed pointer

// THE TRICK: a moving pointer paints its own velocity into a wind map, and a pressed one paints heat, which rises.
// advect_dye.frag has the other half, where that map displaces the smoke.
void paintWind(vec2 place, inout vec2 velocity, inout float warmed) {
    for (int i = 0; i < hands; i++) {
        vec2 hand = (segments[i].zw - segments[i].xy) / STEP;
        float cover = brushCover(place, segments[i], WIND_BRUSH * radius);
        velocity += (force * hand - velocity) * min(cover * force * length(hand) * HAND_GRIP, MOST_HAND_GRIP);
        warmed = max(warmed, PRESS_WARMING * cover * are_down[i]);
    }
}

void main() {
    // Semi-Lagrangian advection (Stam, "Stable Fluids", 1999): u(x, t + dt) = u(x - u dt, t).
    vec4 carried = texture(airflow, uv - inUv(cellAt(airflow, 0, 0).xy * STEP));
    vec2 velocity = carried.xy;
    float warmth = carried.z * heat_kept;

    float given = SOURCE_WARMING * texture(source, uv).a / amount;
    float warmed = given;
    paintWind(onStage(uv), velocity, warmed);
    warmth += (FULL_WARMTH - warmth) * min(warmed, 1.0);

    if (STIRRED == 1) velocity = stirred(velocity, uv);
    velocity.y += jetPush(velocity.y, given);
    vec2 acceleration = buoyancy(warmth) + vorticityConfinement(velocity) + gusts(warmth, uv);

    // As in the article, the wind is damped towards a gentle updraft.
    velocity = mix(velocity + acceleration * STEP, restingWind(uv), calmed);
    velocity = deflected(velocity, uv);
    advected = vec4(velocity * (TOP_SPEED / max(length(velocity), TOP_SPEED)), warmth, 0.0);
}
