#version 330 core
// One tick of one agent. Its texel holds its place in uv, its heading in radians, and the seconds it has left.
#include "lib/hash.glsl"
#include "lib/math.glsl"

uniform sampler2D agents; // this buffer, a tick ago
uniform sampler2D scent;
uniform float speed, reach, spread, turning, lifetime;
uniform bool restart;
uniform vec3 pointer;     // the rest are the host's
uniform float aspect, time_step;
uniform uint frame, seed;

out vec4 agent;

const float CROWDED = 5.0;  // of the mean scent; more than this repels, which keeps veins from merging into one

uint dice; // this agent's own random numbers, for this tick
float roll() { return random(dice = hash(dice)); }

// A step in uv, of so many picture heights.
vec2 stepOf(float heading, float heights) {
    return heights * vec2(cos(heading) / aspect, sin(heading));
}

float smell(vec2 place, float heading, float distance) {
    float amount = texture(scent, place + stepOf(heading, distance)).r;
    return amount * exp(-amount / CROWDED);
}

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy);
    dice = hash(uint(texel.x + 512 * texel.y) + hash(frame + hash(seed)));
    agent = texelFetch(agents, texel, 0);

    // A buffer starts as zeros, and so does one that was cleared of NaN, so this is also how agents are born.
    if (agent.w <= 0.0 || restart) {
        agent = vec4(roll(), roll(), TAU * roll(), 2.0 * lifetime * roll());
        if (pointer.z > 0.0 && !restart) agent.xy = pointer.xy;
    }

    // Agents on a vein look further than lone ones, which gives a fine mesh between long cords.
    float distance = reach * mix(0.3, 1.0, saturate(texture(scent, agent.xy).r / 3.0));
    float left = smell(agent.xy, agent.z + spread, distance);
    float ahead = smell(agent.xy, agent.z, distance);
    float right = smell(agent.xy, agent.z - spread, distance);
    if (ahead < max(left, right)) agent.z += sign(left - right) * turning * time_step * roll();

    agent.xy = fract(agent.xy + stepOf(agent.z, speed * time_step));
    agent.zw = vec2(mod(agent.z, TAU), agent.w - time_step);
}
