// The lamps that travel down the tube, and the air that they light.
#include "lib/math.glsl"

uniform vec3 lamp_places[LAMPS];
uniform vec3 lamp_colours[LAMPS];
uniform float fog;
uniform vec3 fog_light;
uniform vec3 end_light;
uniform float scatter; // of the lamps' light, in one radius of air
uniform float flicker; // radians; it goes round once in a few seconds

float transmittance(float range) {
    return exp(-0.0125 * square(fog * range));
}

// The glow of the fog, and of the light at the end, which only the longest rays see.
vec3 haze(float range) {
    float near = 1.0 - transmittance(range), far = square(near * near);
    return fog_light * near * sqrt(near) + end_light * far * near;
}

// The integral of 1 / distance² along a ray, for a light that it passes at `miss`, `along` from its start.
float inScatter(float along, float miss, float range) {
    return atan(range * miss, square(miss) + along * (along - range)) / miss;
}

#if TORCHES

// How far a ray passes from a segment, and where: along the ray, and from 0 to 1 along the segment.
vec3 passSegment(vec3 origin, vec3 heading, vec3 start, vec3 end) {
    vec3 from = start - origin, span = end - start;
    vec3 from_across = from - heading * dot(from, heading), span_across = span - heading * dot(span, heading);
    float share = saturate(-dot(from_across, span_across) / dot(span_across, span_across));
    return vec3(length(from_across + share * span_across), dot(from + share * span, heading), share);
}

// An iron torch that leans out from the wall, and its flame: puffs of glowing gas up a wavering spine.
vec3 withTorch(vec3 behind, vec3 origin, vec3 heading, float range, float pixel, vec3 flame, vec3 colour) {
    float side = sign(flame.x - bend.x * square(flame.z));
    vec3 head = flame - vec3(0.0, 0.07, 0.0), foot = head + vec3(0.2 * side, -0.3, 0.0);
    vec3 handle = passSegment(origin, heading, head, foot);
    if (handle.y < 0.0 || handle.y > range || handle.x > 0.3) return behind;

    float blur = pixel * handle.y, girth = mix(0.03, 0.011, smoothstep(0.1, 0.24, handle.z));
    float rounded = sqrt(saturate(1.0 - square(handle.x / girth)));
    vec3 iron = colour * (0.002 + 0.012 * rounded + 0.25 * rounded * exp(-22.0 * handle.z));
    behind = mix(behind, iron, smoothstep(blur, -blur, handle.x - girth) * saturate(4.0 * max3(colour)));

    float gas = 0.0, phase = flicker + 2.0 * side;
    for (float rise = 0.0; rise < 1.0; rise += 0.125) {
        vec2 waver = sin(vec2(4.5, 3.0) * rise - vec2(9.0, 7.0) * phase) + 0.5 * sin(9.0 * rise - 16.0 * phase);
        vec3 puff = head + vec3(0.018 * rise * waver.x, 0.025 + 0.17 * rise, 0.018 * rise * waver.y) - origin;
        float size = 0.03 * (1.0 - 0.72 * rise), miss = length(cross(puff, heading));
        gas += (1.0 - 0.55 * rise) * exp(-square(miss) / (size * size + blur * blur));
    }
    return behind + colour * gas * mix(vec3(1.2, 0.6, 0.3), vec3(3.0, 3.0, 2.4), saturate(0.6 * gas - 0.2));
}

#endif

// What is seen along `range` radii of a ray, with `behind` at their end. `pixel` is a pixel's angle.
vec3 throughAir(vec3 behind, vec3 origin, vec3 heading, float range, float pixel) {
    vec3 seen = behind * transmittance(range), lit = haze(range);
    for (int i = 0; i < LAMPS; i++) {
        vec3 to_lamp = lamp_places[i] - origin;
        float along = dot(to_lamp, heading), miss = length(to_lamp - along * heading) + (TORCHES == 1 ? 0.03 : 0.25);
        vec3 colour = lamp_colours[i] * transmittance(along);
        lit += scatter * colour * inScatter(along, miss, range);
#if TORCHES
        seen = withTorch(seen, origin, heading, range, pixel, lamp_places[i], colour);
#endif
    }
    return seen + lit;
}
