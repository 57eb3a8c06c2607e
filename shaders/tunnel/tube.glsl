// The tube's shape. The tube runs along z from the camera, and lengths are in radii.
#include "lib/math.glsl"

const float FAR = 40.0; // radii: no ray goes further

uniform vec2 bend;           // the axis lies at bend * z²
uniform float sides;
uniform sampler2D profiles;  // along one side: a Polar's gradient, and the share of that side's texture
uniform float turned;        // turns
uniform int facet_count;
uniform vec2 facets[MOST_FACETS]; // the normals of a polygon that fits the cross-section closely
uniform vec2 shell;          // the sizes of that polygon between which the whole wall lies

vec2 offAxis(vec3 point) {
    return point.xy - bend * square(point.z);
}

// A fast approximation of atan(y, x) / TAU: the angle round the axis, in turns, good to 2e-6 of a turn.
// In the first quadrant atan(y / x) = PI / 4 + atan(t), with t = (y - x) / (y + x), which lies from -1 to 1.
// The polynomial for atan(t) is from Hastings, "Approximations for Digital Computers", 1955, divided by TAU.
float atanTurns(vec2 off_axis) {
    vec2 size = abs(off_axis) + 1e-9;
    float t = (size.y - size.x) / (size.y + size.x);
    float t2 = t * t;
    float quarter = 0.125 + t * (0.1591336 + t2 * (-0.0525688 + t2 * (0.0286703 + t2 * (-0.0135493 + t2 * 0.0033160))));
    float half_turn = off_axis.x < 0.0 ? 0.5 - quarter : quarter;
    return off_axis.y < 0.0 ? -half_turn : half_turn;
}

// Where a ray enters the shell, and where it leaves it. Each facet of the bent tube is one quadratic in the range t:
// k t² - closing t + room = 0, where k is the bend towards that facet. The nearer root is taken in the form
// t = 2 room / (closing + sqrt(closing² - 4 k room)), which holds for a straight tube too, where k is 0.
vec2 shellSpan(vec3 origin, vec3 heading) {
    vec2 span = vec2(FAR), start = offAxis(origin), velocity = heading.xy - 2.0 * bend * origin.z * heading.z;
    vec2 curve = 4.0 * bend * square(heading.z);
    for (int i = 0; i < facet_count; i++) {
        float closing = dot(facets[i], velocity);
        vec2 room = max(shell - dot(facets[i], start), 0.0);
        vec2 discriminant = square(closing) - dot(facets[i], curve) * room;
        vec2 below = (closing + sqrt(max(discriminant, 0.0))) * step(0.0, discriminant);
        span = min(span, 2.0 * (room + 1e-6) / max(below, 1e-9));
    }
    return span;
}

struct Polar {
    float radius;  // 1 all over the bare wall, whatever its shape
    float angle;   // turns, spaced evenly along a flat side
    vec2 gradient; // of the radius: outwards, and anticlockwise
};

// `side` counts the sides round the tube, with a fraction.
Polar polarAt(float from_axis, float side) {
    vec3 profile = textureLod(profiles, vec2(fract(side) * PROFILE_SPAN + 0.5 - 0.5 * PROFILE_SPAN, 0.5), 0.0).xyz;
    return Polar(from_axis * profile.x, (floor(side) + profile.z) / sides, profile.xy);
}

// A ray's place off the axis, as a quadratic in its range. x is outwards, and y anticlockwise, as they are at
// a point near by, so that one arctangent serves every step of a trace.
struct Track {
    vec2 start;
    vec2 velocity;
    vec2 curve;
    float side; // how many sides round the tube that point is
};

Track trackOf(vec3 origin, vec3 heading, float range) {
    vec2 start = offAxis(origin), velocity = heading.xy - 2.0 * bend * origin.z * heading.z, curve = -bend * square(heading.z);
    vec2 outward = normalize(start + range * (velocity + range * curve) + vec2(1e-9, 0.0));
    mat2 turn = mat2(outward.x, -outward.y, outward.y, outward.x);
    return Track(turn * start, turn * velocity, turn * curve, (atanTurns(outward) + turned) * sides);
}

const float LEAST_OUTWARD = 0.3; // radii; keeps the angle small for a ray that passes near the axis
const float ATAN_BEND = 1.9;     // TAU times the k below

// The angle from the track's own point is small, so a rational approximation of the arctangent does:
// atan(t) = t / (1 + k t²), with t = y / x. The usual k is 0.28, for angles up to 45 degrees.
// A k of 0.30 is closer up to 35 degrees, where it is good to 0.002 radians.
Polar polarOn(Track track, float range) {
    vec2 place = track.start + range * (track.velocity + range * track.curve);
    float outward = max(place.x, LEAST_OUTWARD);
    float turns = place.y * outward / (TAU * square(outward) + ATAN_BEND * square(place.y));
    return polarAt(length(place), track.side + sides * turns);
}
