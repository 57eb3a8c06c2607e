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

// How brightly the gas burns, 0 to 1, at a point measured from the torch's head. Waves run up a teardrop and tear it.
float flameAt(vec3 point, float phase, float blur) {
    float rise = point.y / 0.24;
    point.xz += 0.022 * rise * sin(vec2(24.0, 19.0) * point.y - vec2(9.0, 7.0) * phase + 50.0 * point.zx);
    point.xz += (0.002 + 0.012 * rise) * sin(vec2(63.0, 71.0) * point.y - vec2(19.0, 23.0) * phase + 130.0 * point.zx);
    float radius = 0.05 * sqrt(saturate(0.1 + 4.0 * rise)) * (1.0 - rise), inside = radius - length(point.xz);
    return smoothstep(-blur, 0.008 + blur, inside) * saturate(0.35 + 22.0 * inside) * smoothstep(-0.03, 0.04, rise);
}

// An iron torch that leans out from the wall, and its flame.
vec3 withTorch(vec3 behind, vec3 origin, vec3 heading, float range, float pixel, vec3 flame, vec3 colour) {
    float side = sign(flame.x - bend.x * square(flame.z));
    vec3 head = flame - vec3(0.0, 0.07, 0.0), foot = head + vec3(0.2 * side, -0.3, 0.0);
    vec3 handle = passSegment(origin, heading, head, foot);
    if (handle.y < 0.0 || handle.y > range || handle.x > 0.3) return behind;

    float blur = pixel * handle.y, girth = mix(0.03, 0.011, smoothstep(0.1, 0.24, handle.z));
    float rounded = sqrt(saturate(1.0 - square(handle.x / girth)));
    vec3 iron = colour * (0.004 + 0.03 * square(rounded) * (1.0 + 0.6 * sin(150.0 * handle.z) * saturate(1.0 - 300.0 * blur)) + 0.25 * rounded * exp(-22.0 * handle.z));
    behind = mix(behind, iron, smoothstep(blur, -blur, handle.x - girth) * saturate(4.0 * max3(colour)));

    // The ray is sampled in front of the flame's axis, on it and behind it, so tongues pass one another.
    vec3 nearest = origin - head + heading * dot(head - origin, heading);
    float glow = 0.0;
    for (float depth = -0.02; depth < 0.03; depth += 0.02) {
        glow += flameAt(nearest + depth * heading, flicker + 2.0 * side, blur);
    }
    glow *= saturate(4.0 * max3(colour)) / 3.0;
    return behind * exp(-2.5 * glow) + colour * glow * mix(vec3(3.0, 1.6, 0.4), vec3(14.0, 16.0, 12.0), glow * glow);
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
