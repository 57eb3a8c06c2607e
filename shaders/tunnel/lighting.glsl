// Decoration: the light on the wall, and the air in front of it. Lengths are in radii of the tube.
#include "microfacet.glsl"
#include "torches.glsl"
#include "trace.glsl"

uniform float relief; // at 1, the material's own
uniform float metal;
uniform float gloss;
uniform float sheen;
uniform float fill;    // light from the fog, from all round
uniform float bounce;  // and from the glowing parts near by
uniform vec3 headlamp; // so that the nearest wall is never dark between two lamps

const float SHORTEST_BOUNCE = 0.05; // radii
const float ROUGH_CONE = 0.6;       // radians that a reflection spreads by, at roughness 1
const float MIRROR_CONE = 0.004;    // radians that a reflection spreads by, at roughness 0
const float LEAST_SLANT = 0.05;     // keeps the cone's footprint finite for a ray straight down the tube

// One glossy bounce, by cone tracing. The bounce sees only the wall's own lamps, on a plain round tube, through a
// mipmap as wide as its cone.
vec3 reflection(vec3 point, vec3 heading, float roughness, float width) {
    // A ray meets the unit cylinder where |from + t heading|² = 1. That is a t² + 2 b t - room = 0,
    // whose far root is t = (sqrt(b² + a room) - b) / a.
    vec2 from = offAxis(point);
    float a = dot(heading.xy, heading.xy) + 1e-4;
    float b = dot(from, heading.xy);
    float room = 1.0 - dot(from, from);
    float range = clamp((sqrt(max(b * b + a * room, 0.0)) - b) / a, SHORTEST_BOUNCE, FAR);

    vec2 place = textureCoordinate(atanTurns(from + range * heading.xy) + turned, point.z + range * heading.z);
    float spread = ROUGH_CONE * square(roughness) + MIRROR_CONE;
    float cone = (range * spread + 2.0 * width) * inversesqrt(sqrt(a) + LEAST_SLANT);
    return throughFog(reflectedAt(place, cone), range);
}

// Bump mapping: the bare wall's normal, tilted by the relief's slope and then by the tube's bend.
vec3 normalAt(Hit hit, vec2 slope) {
    vec2 radial = normalize(offAxis(hit.point));
    vec2 gradient = normalize(hit.polar.gradient);
    vec2 outward = gradient.x * radial + gradient.y * vec2(-radial.y, radial.x);
    slope = relief * vec2(slope.x, slope.y - TAU * twistRate() * slope.x);
    vec3 normal = -vec3(outward + slope.x * vec2(-outward.y, outward.x), slope.y);
    return normalize(normal - vec3(0.0, 0.0, 2.0 * hit.point.z * dot(bend, normal.xy)));
}

const float LAMP_BOUNCE = 0.05;       // the share of a lamp's light that comes from all round, even on metal
const float LAMP_SIZE_SQUARED = 0.12; // added to a distance squared, so that the inverse square stays finite
const float END_LIGHT_SHARE = 0.12;   // of the light at the end that falls on a far wall
const float END_LIGHT_LEAD = 2.0;     // radii by which that light reaches nearer than the fog does
const vec3 HEADLAMP_PLACE = vec3(0.0, 0.5, -0.6); // above the camera and behind it

// From the lamps, the headlamp and the end of the tube.
vec3 directLight(vec3 point, Surface surface, float range) {
    vec3 from_end = cookTorranceWeights(surface, vec3(0.0, 0.0, 1.0)) * END_LIGHT_SHARE;
    vec3 lit = end_light * reflectance(surface, from_end * (1.0 - transmittance(range + END_LIGHT_LEAD)));

    vec3 from_headlamp = cookTorranceWeights(surface, HEADLAMP_PLACE - point) / (1.0 + dot(point, point));
    lit += headlamp * reflectance(surface, from_headlamp);

    vec3 bounced = vec3(LAMP_BOUNCE / max(1.0 - metal, 0.01), 0.0, 0.0);
    for (int colour = 0; colour < 2; colour++) {
        vec3 weights = vec3(0.0);
        for (int i = colour; i < LAMPS; i += 2) {
            vec3 to_lamp = lamp_row[i].xyz - point;
            float arriving = lamp_row[i].w / (dot(to_lamp, to_lamp) + LAMP_SIZE_SQUARED);
            weights += (cookTorranceWeights(surface, to_lamp) + bounced) * arriving;
        }
        lit += lamp_colours[colour] * reflectance(surface, weights);
    }
    return lit;
}

const float SOAKED_BELOW = 0.03; // radii above the water
const float DRY_ABOVE = 0.3;     // radii above the water
const float CRACK_CLIMB = 0.1;   // radii that the damp climbs further in a crack

float wetness(vec3 point, float openness) {
    if (!hasWater()) return 0.0;
    return 1.0 - smoothstep(SOAKED_BELOW, DRY_ABOVE, point.y + CRACK_CLIMB * openness - waterLevel());
}

const float FILL_SIDEWAYS = 0.6; // the share of the fog's light on a face that looks across the tube
const float FILL_TILT = 0.5;     // the further share on a face that looks at the camera
const float FILL_NEAR = 0.5;     // the fog's light beside the camera
const float FILL_GROWTH = 0.2;   // the fog's light gained with each radius of range
const float BOUNCE_REACH = 0.22; // radii over which the wall's glowing parts light their surroundings

vec3 ambientLight(vec3 normal, float range, vec2 place) {
    vec3 ambient = fog_colour * (fill * (FILL_SIDEWAYS - FILL_TILT * normal.z) * (FILL_NEAR + FILL_GROWTH * range));
    if (BAKED == 1) ambient += bounce * emissionAt(place, log2(BOUNCE_REACH * texels));
    return ambient;
}

const float DIELECTRIC_F0 = 0.05;   // what a surface that is not metal reflects head on
const float LEAST_ROUGHNESS = 0.12; // a smoother wall would sparkle
const float WET_DARKENING = 0.55;   // the share of the albedo that a soaked wall loses
const float WET_SMOOTHING = 0.3;    // the share of the roughness that a soaked wall loses
const float SHEEN_NARROWNESS = 0.6; // below 1, the rim of sheen is wider than a Fresnel reflection's
const float LIGHTING_ONSET = 3.0;   // the lighting is at full strength from a relief of 1 over this
const float FLAT_LIGHT = BAKED == 1 ? 1.0 : 0.75; // the even light at relief 0; a picture shines a little itself

// The light that leaves the wall towards the camera. `place` is the texture coordinate.
vec3 shadeWall(Ray ray, Hit hit, Wall wall, vec2 place) {
    vec3 normal = normalAt(hit, wall.slope);
    float NoV = -dot(normal, ray.heading);

    float wet = wetness(hit.point, wall.openness);
    vec3 albedo = wall.colour * (1.0 - WET_DARKENING * wet);
    vec3 f0 = gloss * mix(vec3(DIELECTRIC_F0), albedo, metal);
    float roughness = clamp(wall.roughness * (1.0 - WET_SMOOTHING * wet), LEAST_ROUGHNESS, 1.0);

    vec3 rim = accents[1] * (sheen * schlickWeight(SHEEN_NARROWNESS * NoV));
    vec3 indirect = albedo * ambientLight(normal, hit.range, place) + rim;
    vec3 fresnel = F_Schlick(f0, vec3(gloss * (1.0 - roughness)), NoV);
    float width = ray_width * (ray.travelled + hit.range);
    indirect += fresnel * reflection(hit.point, reflect(ray.heading, normal), roughness, width);

    float lighting = saturate(LIGHTING_ONSET * relief);
    float lit_share = lighting * wall.openness;
    vec3 seen = wall.emission + wall.colour * (FLAT_LIGHT * (1.0 - lighting)) + indirect * lit_share;
    Surface surface = Surface(normal, -ray.heading, square(square(roughness)), albedo * (1.0 - metal), f0);
    return seen + lit_share * directLight(hit.point, surface, hit.range);
}

// All that lies between the camera and the wall: its light, and how much of the wall's gets through.
vec4 airOn(Ray ray, float range, vec2 glow) {
    vec4 air = vec4(haze(range), transmittance(range));
#if TORCHES
    if (torches) air = vec4(air.rgb, 0.0) + torchOn(ray, range) * vec4(1.0, 1.0, 1.0, air.a);
#endif
    if (hasWater()) air = ray.kept * air + vec4(ABOVE_WATER * haze(ray.travelled), 0.0);
    return air + vec4(glow.x * lamp_colours[0] + glow.y * lamp_colours[1], 0.0);
}
