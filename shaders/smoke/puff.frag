#version 330 core
// Fresh smoke along a stroke.
#include "brush.glsl"

uniform sampler2D noise; // z: grain
uniform float evenness;  // all threads at 0, and none at 1
uniform vec2 grain_scroll;

flat in vec4 path;
flat in vec4 ink; // colour, and amount
flat in float reach;
in vec2 place;
out vec4 added;

const float RESTING_FLOW = 0.22;            // smoke that a resting brush gives off in a tick
const float MOVING_FLOW = 0.9;              // and what is added for each radius that it moves
const float GRAIN_SCALE = 0.02;             // noise tiles to a brush's radius
const vec2 THREAD_LEVELS = vec2(0.08, 1.8); // smoke between the threads, and what a thread adds
const float THREAD_SHARPNESS = 7.0;         // threads lie where the noise is near 0; more makes them thinner
const float EVEN_LEVEL = 0.6;               // smoke from a brush that makes no threads
const vec2 EVEN_SPEEDS = vec2(0.3, 1.5);    // radii a tick from which, and up to which, a moving brush loses its threads
const float MOST_EVENING = 0.9;             // how far it loses them

void main() {
    float radii_moved = distance(path.xy, path.zw) / reach;
    // A fast stroke gives more, or it would spread one tick's smoke too thin to see.
    float given = ink.a * (RESTING_FLOW + MOVING_FLOW * radii_moved);
    // Uneven smoke is what the wind draws out into threads. A fast stroke is more even, to stay in one piece.
    float grain = texture(noise, GRAIN_SCALE * place / reach + grain_scroll).z;
    float threads = THREAD_LEVELS.x + THREAD_LEVELS.y * exp(-THREAD_SHARPNESS * grain * grain);
    float evened = max(smoothstep(EVEN_SPEEDS.x, EVEN_SPEEDS.y, radii_moved) * MOST_EVENING, evenness);
    threads = mix(threads, EVEN_LEVEL, evened);
    added = vec4(ink.rgb, 1.0) * given * threads * brushCover(place, path, reach);
}
