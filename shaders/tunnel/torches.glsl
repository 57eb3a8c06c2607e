// The lamps as iron torches that lean out from the wall. Each part is its light, and how much shows through it.
#include "ray.glsl"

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

// `colour` is the light of its own flame.
vec4 handle(vec3 passing, vec3 colour) {
    float blur = max(ray_width * passing.y, 1e-6), share = passing.z, girth = mix(0.03, 0.011, smoothstep(0.1, 0.24, share));
    float rounded = sqrt(saturate(1.0 - square(passing.x / girth)));
    float bands = 1.0 + 0.6 * sin(150.0 * share) * saturate(1.0 - 300.0 * blur);
    vec3 iron = colour * (0.004 + 0.03 * square(rounded) * bands + 0.25 * rounded * exp(-22.0 * share));
    float coverage = smoothstep(-blur, blur, girth - passing.x) * saturate(4.0 * max3(colour));
    return vec4(iron * coverage, 1.0 - coverage);
}

// The ray is sampled in front of the flame's axis, on it and behind it, so tongues pass one another.
vec4 flame(Ray ray, vec3 head, float phase, vec3 colour) {
    float along = dot(head - ray.origin, ray.heading), blur = max(ray_width * along, 0.0);
    vec3 nearest = ray.origin - head + along * ray.heading, apart = 0.02 * ray.heading;
    float glow = flameAt(nearest - apart, phase, blur) + flameAt(nearest, phase, blur) + flameAt(nearest + apart, phase, blur);
    glow *= saturate(4.0 * max3(colour)) / 3.0;
    return vec4(colour * glow * mix(vec3(3.0, 1.6, 0.4), vec3(14.0, 16.0, 12.0), glow * glow), exp(-2.5 * glow));
}

float sideOf(vec4 torch) {
    return sign(offAxis(torch.xyz).x);
}

// Torches stand so far apart that a ray need only draw the one that it passes closest.
vec4 torchOn(Ray ray, float range) {
    vec4 torch = lamp_row[0];
    float closest = FAR;
    for (int i = 0; i < LAMPS; i++) {
        vec3 to_middle = lamp_row[i].xyz + vec3(0.07 * sideOf(lamp_row[i]), -0.12, 0.0) - ray.origin;
        float along = dot(to_middle, ray.heading), miss2 = dot(to_middle, to_middle) - square(along);
        if (along > 0.0 && miss2 < closest) closest = miss2, torch = lamp_row[i];
    }
    float side = sideOf(torch);
    vec3 head = torch.xyz - vec3(0.0, 0.07, 0.0), foot = head + vec3(0.2 * side, -0.3, 0.0);
    vec3 passing = passSegment(ray.origin, ray.heading, head, foot);
    if (passing.y < 0.0 || passing.y > range || passing.x > 0.3) return vec4(0.0, 0.0, 0.0, 1.0);
    vec3 colour = lamp_colours[0] * torch.w * transmittance(dot(torch.xyz - ray.origin, ray.heading));
    vec4 fire = flame(ray, head, flicker + 2.0 * side, colour);
    return vec4(fire.rgb, 0.0) + fire.a * handle(passing, colour);
}
