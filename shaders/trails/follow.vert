#version 330 core
// An instance is one wave along one run of `path`: the band between where it was a tick ago and where it is now.
#include "lib/math.glsl"
#include "lib/palette.glsl"

// A texel to a step, in units of the drawing's own size.
uniform sampler2D path_steps;    // the place; the way so far; and 1 while the pen is down
uniform sampler2D path_bearings; // the heading; the way to its stroke's nearer end; and its share of the whole
uniform sampler2D path_fitting;  // one texel: half its size; the share of the picture that it fills; its length
uniform float path_size;
uniform vec2 path_position;
uniform float drawn;
uniform float height;
uniform int points;
uniform float aspect;
uniform mat4 to_clip;
uniform float softness;
uniform vec4 phases;          // radians: of two ripples now, and a tick ago
uniform vec2 spectrum[BANDS]; // picture heights that each pitch pushes outwards: now, and a tick ago
uniform vec2 flowed;          // how far the canvas has moved in the tick
uniform float grown;          // and by what share it has grown about the picture's centre

in vec4 wave; // its brightness; its place in the palette's cycle; its number; and how far it strays, 0 to 1
in vec4 start; // x is the run's first step
out vec4 light;
out float across;
out float half_swept;

vec4 fitting;
vec2 scale;

ivec2 texelOf(int index) {
    return ivec2(clamp(index, 0, textureSize(path_steps, 0).x - 1), 0);
}

const int TOP_BAND = BANDS - 4;

// The spectrum is mirrored at both ends, so that a ring has no kink at its foot or its top.
vec2 bandAt(int band) {
    return spectrum[abs(TOP_BAND - abs(TOP_BAND - band))];
}

// The bass is in the middle of the path, which on a circle is its foot. A uniform cubic B-spline joins the bands:
// with s = 1 - t, its four weights are s³, 4 - 6t² + 3t³, 4 - 6s² + 3s³ and t³, each over 6.
vec2 loudnessAt(float share) {
    float pitch = abs(2.0 * share - 1.0) * float(TOP_BAND), t = fract(pitch), s = 1.0 - t;
    int band = int(pitch);
    return (cube(s) * bandAt(band - 1) + (4.0 + 3.0 * t * t * (t - 2.0)) * bandAt(band)
        + (4.0 + 3.0 * s * s * (s - 2.0)) * bandAt(band + 1) + cube(t) * bandAt(band + 2)) / 6.0;
}

const float POINTS_TO_A_RIPPLE = 7.0; // `points` that make one ripple in a unit of the path's length
const float SLOW_STAGGER = 2.4;       // radians from one wave's slow ripple to the next wave's
const float QUICK_STAGGER = 4.1;      // radians from one wave's quick ripple to the next wave's
const float SLOW_SHARE = 0.65;        // the slow ripple's share of a wave's straying
const float QUICK_SHARE = 0.35;
const float STRAY = 0.7;              // how far a wave strays, as a share of `height` over the path's length
const float SHORTEST_PATH = 2.0;      // a shorter path strays as one of this length does
const float SWELL_SHARE = 0.8;        // of the spectrum's push that every wave gets
const float SWELL_RIPPLE = 0.4;       // how much the slow ripple varies the spectrum's push
const float USUAL_REACH = 0.04;       // the reach, in picture heights, at which the spectrum pushes by its own value

// A step's place, in xy now, and in zw a tick ago.
// Whole numbers of ripples fit the path, so that a closed one has no kink.
vec4 placesAt(int index) {
    vec4 here = texelFetch(path_steps, texelOf(index), 0), bearing = texelFetch(path_bearings, texelOf(index), 0);
    float ripples = max(round(fitting.w * float(points) / POINTS_TO_A_RIPPLE), 1.0);
    float number = wave.z;
    vec2 slow = sin(TAU * (ripples + mod(number, 2.0)) * bearing.w + phases.xz + SLOW_STAGGER * number);
    vec2 quick = sin(TAU * (2.0 * ripples - 1.0 + mod(number, 3.0)) * bearing.w - phases.yw + QUICK_STAGGER * number);
    float reach = STRAY * height * min(scale.y, scale.x) / max(fitting.w, SHORTEST_PATH);
    vec2 rippled = wave.w * reach * (SLOW_SHARE * slow + QUICK_SHARE * quick);
    vec2 swelled = loudnessAt(bearing.w) * (SWELL_SHARE + SWELL_RIPPLE * wave.w * slow) * reach / USUAL_REACH;
    vec2 outwards = rippled + swelled;
    vec2 normal = normalize(vec2(-bearing.y, bearing.x) * scale.yx);
    vec2 centre = (path_position - 0.5) * vec2(aspect, -1.0);
    return (centre + here.xy * scale).xyxy + normal.xyxy * outwards.xxyy;
}

// The lengths below are in units of the drawing's own size. Of a pair, x is for the wave that keeps to the path,
// and y is added for the one that strays furthest.
const float OVERRUN = 0.1;               // the pen runs on past the end, so that at drawn 1 all is written
const vec2 PEN_FADE = vec2(0.003, 0.09); // a wave fades in over this length behind the pen
const vec2 STROKE_FADE = vec2(0.002, 0.03); // a wave fades out over this length at a stroke's ends
const float TIP_LENGTH = 0.06;
const float TIP_SHINE = 6.0;             // how many times the line's own shine the pen's tip adds
const float LINE_SHINE = 60.0;           // of the wave that keeps to the path, for a unit of its brightness
const float SHINE_SHARE = 0.4;           // of each of red, green and blue that the other waves give off as white shine too
const float PALETTE_SWING = 0.25;        // the share of the palette's cycle that the colour swings by along the path
const float SHEETS = 0.8;                // of a straying wave, in a unit of length
const float SHEET_STAGGER = 1.9;         // radians from one wave's sheets to the next wave's

// The colour and the shine. The other waves grow out of the line a little way behind the pen, whose tip is bright.
vec4 lightAt(vec4 bearing, float pen_down) {
    float behind = (drawn * (1.0 + OVERRUN / fitting.w) - bearing.w) * fitting.w;
    float is_written = smoothstep(0.0, PEN_FADE.x + PEN_FADE.y * wave.w, behind)
        * smoothstep(0.0, STROKE_FADE.x + STROKE_FADE.y * wave.w, bearing.z);
    float cycle = wave.y + PALETTE_SWING * sin(TAU * bearing.w);
    vec3 colour = paletteColour(abs(2.0 * fract(cycle) - 1.0)) * (wave.x * is_written * pen_down);
    if (wave.w > 0.0) {
        colour *= cube(0.5 + 0.5 * sin(TAU * round(SHEETS * fitting.w) * bearing.w + SHEET_STAGGER * wave.z - phases.y));
        return vec4(colour, dot(colour, vec3(SHINE_SHARE)));
    }
    float tip = TIP_SHINE * (1.0 - smoothstep(0.0, TIP_LENGTH, behind));
    return vec4(colour, LINE_SHINE * wave.x * is_written * pen_down * (1.0 + tip));
}

void main() {
    int index = int(start.x) + (gl_VertexID >> 1);
    vec4 here = texelFetch(path_steps, texelOf(index), 0), bearing = texelFetch(path_bearings, texelOf(index), 0);
    fitting = texelFetch(path_fitting, ivec2(0), 0);
    scale = path_size * (fitting.z > 0.0 ? vec2(0.5 * fitting.z * min(aspect / max(fitting.x, 1e-4), 1.0 / max(fitting.y, 1e-4))) : vec2(aspect, 1.0));

    // A step's neighbours give its direction, unless the pen is off the paper there.
    vec2 are_down = vec2(texelFetch(path_steps, texelOf(index - 1), 0).w, texelFetch(path_steps, texelOf(index + 1), 0).w);
    vec4 places = placesAt(index), run = placesAt(index + int(are_down.y)) - placesAt(index - int(are_down.x));
    // At a stroke's end a third point makes it as exact as elsewhere, or a ring's two ends would leave a crack.
    float inwards = are_down.y - are_down.x;
    if (inwards != 0.0) run = 4.0 * run - inwards * (placesAt(index + 2 * int(inwards)) - places);
    vec2 normal = vec2(-run.y, run.x) / max(length(run.xy), 1e-9), before = places.zw * (1.0 + grown) + flowed;
    half_swept = 0.5 * dot(places.xy - before, normal);
    across = float(2 * (gl_VertexID & 1) - 1) * (abs(half_swept) + softness) * here.w;
    gl_Position = to_clip * vec4(0.5 * (places.xy + before) + across * normal, 0.0, 1.0);
    light = lightAt(bearing, here.w);
}
