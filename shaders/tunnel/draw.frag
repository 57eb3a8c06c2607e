#version 330 core
// Each ray meets the wall at some depth and angle, and those index the texture. Then the wall is lit.
#include "lib/brdf.glsl"
#include "lib/tonemap.glsl"
#include "tunnel/tube.glsl"
#include "tunnel/wall.glsl"
#include "tunnel/air.glsl"

uniform mat3 camera; // clip space to a ray
uniform vec2 eye;    // off the axis
uniform vec2 pixel_size; // in clip space
uniform ivec2 rays;      // to a pixel: the fewest and the most, both odd
uniform float ray_width; // radians
uniform float crest;  // the radius of the relief's highest points
uniform float depth;  // from there to its lowest, in radii
uniform float relief; // 1 is the material's own
uniform float metal;
uniform float gloss;
uniform float sheen;
uniform float fill;  // light from the fog, from all round
uniform vec3 headlamp; // so that the nearest wall is never dark between two lamps
uniform float water; // the height of its surface
uniform float exposure;

in vec2 uv;
out vec4 light;

struct Hit {
    float range;
    Polar polar;
    vec2 place; // on the texture
};

// `start` is a point of the ray off the axis, and `bearing` its angle, so that one arctangent serves every step.
Hit probe(vec3 origin, vec3 heading, float range, vec2 start, float bearing) {
    vec3 point = origin + range * heading;
    vec2 across = offAxis(point);
    float tangent = (start.x * across.y - start.y * across.x) / max(dot(start, across), 0.3);
    Polar there = polar(length(across), bearing + tangent / (TAU + 1.9 * square(tangent)));
    return Hit(range, there, textureCoordinate(there.angle, point.z));
}

// Parallax occlusion: strides through the relief until the ray is under it, then closes in on the crossing.
Hit trace(vec3 origin, vec3 heading, vec2 span, float level) {
    vec2 start = offAxis(origin + span.x * heading);
    float bearing = atan(start.y, start.x + 1e-9) / TAU;
    float stride = (min(span.y, 1.6 * span.x + 0.5) - span.x) / float(STRIDES);
    vec2 above = vec2(span.x, 0.0), below = vec2(span.x + stride * float(STRIDES), -1.0); // range, and clearance
    float range = span.x;
    for (int i = 0, closings = 0; i <= STRIDES + CLOSINGS && closings <= CLOSINGS; i++) {
        Hit hit = probe(origin, heading, range, start, bearing);
        float clearance = crest + depth * (1.0 - heightAt(hit.place, level - 1.0)) - hit.polar.radius;
        if (clearance < 0.0) below = vec2(range, clearance); else above = vec2(range, clearance);
        if (clearance < 0.0 || closings > 0) closings++;
        range = closings > 0 ? 0.5 * (above.x + below.x) : min(range + stride, below.x);
    }
    return probe(origin, heading, mix(above.x, below.x, above.y / (above.y - below.y)), start, bearing);
}

// From the area of wall that a pixel covers. `facing` is the cosine between the ray and the wall's normal.
float levelAt(float width, float facing) {
    return log2(width * texels) - 0.6 * log2(max(facing, 0.02)) - 0.1;
}

// One glossy bounce. It sees only the wall's own lamps, on a plain round tube, through a mipmap as wide as its cone.
vec3 reflection(vec3 point, vec3 heading, float roughness, float width) {
    vec2 from = offAxis(point);
    float a = dot(heading.xy, heading.xy) + 1e-4, b = dot(from, heading.xy);
    float range = min((sqrt(max(b * b + a * (1.0 - dot(from, from)), 0.0)) - b) / a, FAR);
    range = max(range, 0.05);
    vec2 to = from + range * heading.xy;
    vec2 place = textureCoordinate(atan(to.y, to.x + 1e-9) / TAU + turned, point.z + range * heading.z);
    float cone = (range * (0.6 * square(roughness) + 0.004) + 2.0 * width) * inversesqrt(sqrt(a) + 0.05);
    vec3 seen = vec3(0.0);
    for (int i = 0; i < BOUNCES; i++) { // drawn out along the tube, as a grazing reflection is
        float offset = 0.8 * (float(i) - 0.5 * float(BOUNCES - 1));
        seen += emissionAt(place + vec2(0.0, offset * cone * copies.y), log2(cone * texels));
    }
    return seen * (transmittance(range) / float(BOUNCES)) + haze(range);
}

// `travelled` is how far the ray has come before its origin.
vec3 shadeWall(vec3 origin, vec3 heading, vec2 span, float travelled, float pixel) {
    float level = levelAt(pixel * (travelled + span.x), length(heading.xy));
    Hit hit = trace(origin, heading, span, level);
    vec3 point = origin + hit.range * heading;
    float width = pixel * (travelled + hit.range);
    Wall wall = wallAt(hit.place, level);

    vec2 radial = normalize(offAxis(point)), gradient = normalize(hit.polar.gradient);
    vec2 outward = gradient.x * radial + gradient.y * vec2(-radial.y, radial.x);
    vec2 slope = relief * vec2(wall.slope.x, wall.slope.y - TAU * twist * wall.slope.x);
    vec3 normal = -vec3(outward + slope.x * vec2(-outward.y, outward.x), slope.y);
    normal = normalize(normal - vec3(0.0, 0.0, 2.0 * point.z * dot(bend, normal.xy)));

    float wet = WATER == 1 ? smoothstep(water + 0.3, water + 0.03, point.y + 0.1 * wall.openness) : 0.0;
    vec3 albedo = wall.colour * (1.0 - 0.55 * wet);
    float roughness = clamp(wall.roughness * (1.0 - 0.3 * wet), 0.12, 1.0);
    Surface surface = Surface(normal, albedo * (1.0 - metal), gloss * mix(vec3(0.05), albedo, metal), roughness);

    vec3 spill = emissionAt(hit.place, log2(0.22 * texels));
    vec3 lit = albedo * (fill * fog_light * (0.6 - 0.5 * normal.z) * (0.5 + 0.2 * hit.range) + (BAKED == 1 ? 0.22 : 0.0) * spill);
    lit += end_light * 0.12 * (1.0 - transmittance(hit.range + 2.0)) * reflectance(surface, -heading, vec3(0.0, 0.0, 1.0));
    for (int i = 0; i < LAMPS; i++) {
        vec3 to_lamp = lamp_places[i] - point;
        float range2 = dot(to_lamp, to_lamp);
        vec3 reflected = 0.05 * albedo + reflectance(surface, -heading, to_lamp * inversesqrt(range2));
        lit += lamp_colours[i] * reflected / (range2 + 0.12);
    }
    lit += headlamp * reflectance(surface, -heading, normalize(vec3(0.0, 0.5, -0.6) - point)) / (1.0 + dot(point, point));
    lit += sheen * accents[1] * fresnel(vec3(0.0), vec3(1.0), 0.6 * dot(normal, -heading));
    vec3 mirrored = fresnel(surface.specular, vec3(gloss * (1.0 - roughness)), dot(normal, -heading));
    lit += mirrored * reflection(point, reflect(heading, normal), roughness, width);

    vec3 unlit = wall.emission + (BAKED == 1 ? 1.0 : 0.75) * wall.colour;
    vec3 seen = mix(unlit, lit * wall.openness + wall.emission, saturate(3.0 * relief));
    return throughAir(seen, origin, heading, hit.range, pixel);
}

// A sum of small waves, all with whole numbers of cycles in a copy of the texture and in a turn of `flicker`.
vec3 waterNormal(vec3 point, float range) {
    vec2 place = vec2(point.x, point.z * copies.y + flown), tilt = vec2(0.0);
    for (float i = 1.0; i < 7.0; i++) {
        vec2 wave = vec2((4.0 + 3.0 * i) * cos(2.4 * i), TAU * round((2.0 + 1.2 * i) * sin(2.4 * i)));
        tilt += normalize(wave) * sin(dot(wave, place) + 1.5 * sin(TAU * place.y + i * place.x) + flicker * ceil(0.4 * i));
    }
    return normalize(vec3(tilt.x, 190.0 + 90.0 * range, tilt.y));
}

vec3 shade(vec2 clip, float pixel) {
    vec3 origin = vec3(eye, 0.0), heading = normalize(camera * vec3(clip, 1.0));
    vec3 before = vec3(0.0);
    float kept = 1.0, travelled = 0.0;
#if WATER
    // Water only folds the ray.
    float range = (water - origin.y) / min(heading.y, -1e-6);
    vec2 first = shellSpan(origin, heading);
    if (range < mix(first.x, first.y, 0.55)) {
        kept = fresnel(vec3(0.3), vec3(1.0), -heading.y).r * transmittance(range);
        before = 0.7 * throughAir(vec3(0.0), origin, heading, range, pixel);
        origin += range * heading;
        heading = reflect(heading, waterNormal(origin, range));
        travelled = range;
    }
#endif
    return before + kept * shadeWall(origin, heading, shellSpan(origin, heading), travelled, pixel);
}

// A lens darkens the corners, and film the shadows.
vec3 photograph(vec3 seen) {
    seen *= exposure * (1.0 - 0.9 * saturate(relief) * dot(uv - 0.5, uv - 0.5));
    return seen * mix(vec3(1.0), (seen + 0.004) / (seen + 0.022), saturate(relief));
}

// Every pixel gets `rays.x`. Where neighbours then differ, as on an edge or a glint, it gets up to `rays.y`.
// They come in opposite pairs round the first, from the R2 sequence. They are averaged as they will be
// shown, or one that meets a lamp would fill its pixel.
void main() {
#if !SUPERSAMPLED
    light = vec4(min(finiteLight(vec4(photograph(shade(2.0 * uv - 1.0, ray_width)), 1.0)).rgb, 40.0), 1.0);
#else
    vec3 sum = vec3(0.0);
    int count = rays.x;
    for (int i = 0; i < count; i++) {
        vec2 offset = fract(0.5 + float((i + 1) / 2) * vec2(0.7548777, 0.5698403)) - 0.5;
        vec3 seen = shade(2.0 * uv - 1.0 + (i % 2 == 0 ? offset : -offset) * pixel_size, ray_width);
        sum += tonemap(min(finiteLight(vec4(photograph(seen), 1.0)).rgb, 40.0), KNEE);
        if (i == 0) count = clamp(int(max3(fwidth(sqrt(sum))) * 3.5 * float(rays.y)) | 1, rays.x, rays.y);
    }
    light = vec4(inverseTonemap(sum / float(count), KNEE), 1.0);
#endif
}
