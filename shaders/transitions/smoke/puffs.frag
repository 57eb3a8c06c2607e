#version 330 core
// One puff: where the wind has carried it since it was let go, and the colour of the picture where it began.
#include "air.glsl"
#include "lib/hash.glsl"

uniform vec2 resolution;

out vec4 puff;   // its place, its radius, and its age from 0 to 1
out vec4 colour; // straight, and how thick it is

const int STEPS = 10;
const vec2 GOLDEN = vec2(0.75487767, 0.56984029); // Roberts's R2 sequence covers a box of any shape evenly

void main() {
    measure();
    float number = floor(gl_FragCoord.x) + resolution.x * floor(gl_FragCoord.y), count = resolution.x * resolution.y;
    vec2 place = (2.0 * fract(0.5 + number * GOLDEN) - 1.0) * bounds.zw * 1.1;
    vec4 source = pictureAt(startImage, uvOf(place), 2.2 * sqrt(bounds.z * bounds.w / count));
    float cover = max(source.a, max3(source.rgb)), chance = random(uint(number));
    float born = max(releaseAt(place) - 0.03, 0.0), moved = max(progress - born, 0.0);
    float age = saturate(moved / (LIFE * (0.7 + 0.3 * random(uint(number) + 999u))));

    for (int i = 0; i < STEPS; i++) { // a puff takes a moment to get going
        float since = moved * (float(i) + 0.5) / float(STEPS);
        place += windAt(place, born + since) * (0.45 + 1.2 * chance) * smoothstep(0.0, 0.12, since) * moved / float(STEPS);
    }
    float radius = unit * mix(0.035, 0.09 + 0.13 * cube(random(uint(number) + 555u)), sqrt(age));
    float thickness = smoothstep(0.0, 0.25, cover) * smoothstep(0.0, 0.07, age) * square(1.0 - age) * (1.0 - 0.5 * age);
    puff = vec4(place, thickness > 1e-3 ? radius : 0.0, age);
    float room = bounds.z * bounds.w / square(unit); // crowded puffs must each be thinner
    colour = vec4(source.rgb / max(cover, 1e-4), thickness * (0.1 + 3.6 * room));
}
