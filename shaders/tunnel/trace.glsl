// Where a ray meets the relief. The prepass has taken every stride on its coarse grid, so a ray need only
// try those that its neighbours there stopped at. All rays take five steps, and so none waits for another.
#include "ray.glsl"

uniform sampler2D prepass;
uniform vec2 cell; // of its grid, in uv

const int HALVINGS = 3;        // steps of bisection, before a last one by the secant method
const float RANGE_JUMP = 0.06; // neighbours whose ranges differ by this share lie on two sides of a bend's edge

struct Hit {
    float range;
    vec3 point;
    Polar polar;
    vec2 glow; // of the air on the way, from the even lamps and from the odd
};

// Over a stride or two, a ray is a straight line in the maps, and only the tube's bend curves its radius.
struct Chord {
    vec3 middle; // the place in the maps, and the radius
    vec3 stride; // how far those go in one
    float curve;
    float level;
};

// Round the end of the stride that has the number `middle`.
Chord chordOf(Ray ray, Track track, vec2 strides, float middle) {
    float range = strides.x + middle * strides.y, curve = track.curve.x * square(strides.y);
    vec3 near = wallPoint(ray, track, range - strides.y), stride = 0.5 * (wallPoint(ray, track, range + strides.y) - near);
    vec3 point = near + stride;
    vec3 mapped = shuffle(point.xy); // all panels have the same edges, so it may run over one
    return Chord(vec3(mapped.xy, point.z - curve), vec3(mapped.z * stride.x, stride.yz), curve, levelAt(ray, strides.x));
}

// A number of strides from the chord's middle, and the clearance there.
vec2 probe(Chord chord, float strides) {
    vec3 point = chord.middle + strides * (chord.stride + vec3(0.0, 0.0, strides * chord.curve));
    return vec2(strides, clearanceAt(point, chord.level));
}

// `meetings` are the first and the last stride that met the wall, among its neighbours.
float rangeToWall(Ray ray, Track track, vec2 strides, vec2 meetings) {
    Chord chord = chordOf(ray, track, strides, meetings.x);

    // First comes the earliest stride's end, and then the one before or after.
    vec2 first = probe(chord, 0.0), second = probe(chord, first.y < 0.0 ? -1.0 : 1.0);
    vec2 above = first.y < 0.0 ? second : first, below = first.y < 0.0 ? first : second;
    if (below.y >= 0.0) { // the ray has passed over an edge
        below = vec2(max(meetings.y - meetings.x, 2.0), -0.01);
        above = vec2(below.x - 1.0, 0.01);
    }
    above.y = max(above.y, 1e-5);

    for (int i = 0; i < HALVINGS; i++) {
        vec2 middle = probe(chord, 0.5 * (above.x + below.x));
        if (middle.y < 0.0) below = middle; else above = middle;
    }
    return strides.x + strides.y * (meetings.x + mix(above.x, below.x, above.y / (above.y - below.y)));
}

Hit trace(Ray ray, vec2 uv) {
    vec2 place = clamp(uv / cell, vec2(0.0), 1.0 / cell - 1e-3), along = fract(place);
    ivec2 corner = ivec2(place);
    vec4 nearby = texelFetch(prepass, corner, 0), packs = vec4(
        nearby.w,
        texelFetchOffset(prepass, corner, 0, ivec2(1, 0)).w,
        texelFetchOffset(prepass, corner, 0, ivec2(0, 1)).w,
        texelFetchOffset(prepass, corner, 0, ivec2(1, 1)).w);
    vec2 meetings = floor(vec2(-max3(max(-packs.xyz, -packs.w)), max3(max(packs.xyz, packs.w))));
    vec2 lengths = mix(fract(packs.xy), fract(packs.zw), along.y);
    vec3 coarse = textureLod(prepass, (uv + 0.5 * cell) / (1.0 + cell), 0.0).xyz;
    vec2 strides = vec2(max(coarse.z - ray.travelled, 0.0), FAR * mix(lengths.x, lengths.y, along.x));
    // The two sides of a bend's edge do not blend.
    if (REFINED == 1 && abs(coarse.z - nearby.z) > RANGE_JUMP * coarse.z) strides = stridesOf(ray);

    Track track = trackOf(ray.origin, ray.heading, strides.x);
    float range = rangeToWall(ray, track, strides, meetings);
    return Hit(range, ray.origin + range * ray.heading, polarOn(track, range), coarse.xy);
}
