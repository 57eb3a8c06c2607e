// A ray from the camera, and how far it goes before it meets the relief.
#include "microfacet.glsl"
#include "tube.glsl"
#include "wall.glsl"
#include "air.glsl"

const float ABOVE_WATER = 0.7;  // the share of the air's light that shows over water
const float WATER_F0 = 0.3;     // what the water reflects head on; real water's 0.02 would be black
const float MEAN_RELIEF = 0.55; // the share of the relief's depth at which the water meets the wall

uniform vec2 eye;        // off the axis
uniform float ray_width; // radians
uniform float crest;     // the radius of the relief's highest points
uniform float depth;     // from there to its lowest, in radii
uniform float water;     // its depth on the floor

bool hasWater() { return WATER == 1 && water > 0.0; }
float waterLevel() { return water - 1.0; }

struct Ray {
    vec3 origin;
    vec3 heading;
    float travelled; // before its origin
    float kept;      // the share of what it sees that reaches the camera
};

Ray cameraRay(vec3 direction) {
    return Ray(vec3(eye, 0.0), normalize(direction), 0.0, 1.0);
}

const float WAVE_COUNT = 6.0;
const float GOLDEN_ANGLE = 2.4;      // radians between the waves' headings, so that no two line up
const float WATER_FLATNESS = 190.0;  // 1 over a wave's slope, beside the camera
const float WATER_FLATTENING = 90.0; // flatness gained with each radius of range, or far water would sparkle

const vec2 WAVES_ACROSS = vec2(4.0, 3.0); // radians a radius: a base, and what each further wave adds
const vec2 WAVES_ALONG = vec2(2.0, 1.2);  // cycles in a copy of the texture, in the same form
const float CREST_BEND = 1.5;             // radians by which a second sine bends each crest
const float WAVE_RATE = 0.4;              // cycles in a turn of `flicker` that each further wave adds, rounded up

// A sum of small waves, each shorter than the last, all with whole numbers of cycles in a copy of the texture
// and in a turn of `flicker`.
vec3 waterNormal(vec3 point, float range) {
    vec2 place = vec2(point.x, point.z * copies.y + flown), tilt = vec2(0.0);
    for (float i = 1.0; i <= WAVE_COUNT; i++) {
        vec2 wave = vec2((WAVES_ACROSS.x + WAVES_ACROSS.y * i) * cos(GOLDEN_ANGLE * i),
                         TAU * round((WAVES_ALONG.x + WAVES_ALONG.y * i) * sin(GOLDEN_ANGLE * i)));
        float bent = CREST_BEND * sin(TAU * place.y + i * place.x);
        tilt += normalize(wave) * sin(dot(wave, place) + bent + flicker * ceil(WAVE_RATE * i));
    }
    return normalize(vec3(tilt.x, WATER_FLATNESS + WATER_FLATTENING * range, tilt.y));
}

bool isInTube(vec3 point) {
    vec2 off_axis = offAxis(point);
    return polarAt(length(off_axis), (atanTurns(off_axis) + turned) * sides).radius < crest + MEAN_RELIEF * depth;
}

// The last leg of a camera ray. Water only folds it.
Ray pastWater(Ray ray) {
    if (hasWater() && ray.heading.y < 0.0) {
        float range = min((waterLevel() - ray.origin.y) / ray.heading.y, FAR);
        vec3 point = ray.origin + range * ray.heading;
        // Where the tube bends, a ray can leave it and come back. This is where it is furthest out.
        float furthest = clamp(dot(ray.heading.xy, bend) / (2.0 * dot(bend, bend) * square(ray.heading.z) + 1e-9), 0.0, range);
        if (isInTube(point) && isInTube(ray.origin + furthest * ray.heading)) {
            float kept = F_Schlick(WATER_F0, 1.0, -ray.heading.y) * transmittance(range);
            return Ray(point, reflect(ray.heading, waterNormal(point, range)), range, kept);
        }
    }
    return ray;
}

const float SLANT_BLUR = 0.3; // 0.25 would match a slanting ray's footprint by area, and 0.5 by length
const float LEAST_SLANT_SQUARED = 4e-4;
const float LEVEL_BIAS = 0.1; // mipmap levels sharper

// The mipmap level, from the area of wall that a ray covers.
float levelAt(Ray ray, float range) {
    float head_on = log2(ray_width * (ray.travelled + range) * texels);
    float slant_squared = max(dot(ray.heading.xy, ray.heading.xy), LEAST_SLANT_SQUARED);
    return head_on - SLANT_BLUR * log2(slant_squared) - LEVEL_BIAS;
}

// Parallax occlusion mapping. A ray crosses the shell that holds the relief in STRIDES even strides.
const int STRIDES = 7;
const float LAST_STRIDE_RATIO = 1.6;  // the strides end by this many times the range at which they start
const float LAST_STRIDE_MARGIN = 0.5; // radii that the strides may go on past that ratio

// The range at which the strides start, and the length of one.
vec2 stridesOf(Ray ray) {
    vec2 span = shellSpan(ray.origin, ray.heading);
    float end = min(span.y, LAST_STRIDE_RATIO * span.x + LAST_STRIDE_MARGIN);
    return vec2(span.x, max(end - span.x, 0.0) / float(STRIDES));
}

// Where a ray is at that range, in the wall's own terms: the texture's coordinate, and the radius.
vec3 wallPoint(Ray ray, Track track, float range) {
    Polar there = polarOn(track, range);
    return vec3(textureCoordinate(there.angle, ray.origin.z + range * ray.heading.z), there.radius);
}

// How far a place in the maps, at a radius, is from the relief, towards the axis. Below 0, it is in the wall.
float clearanceAt(vec3 point, float level) {
    return crest + depth - depth * heightAt(point.xy, level - 1.0) - point.z;
}
