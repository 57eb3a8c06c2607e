// All that moves the air besides the pointers. Lengths are in picture heights, and times in seconds.
#include "grid.glsl"
#include "stage.glsl"

uniform sampler2D airflow; // velocity, warmth, curl
uniform sampler2D noise;   // xy: gusts
uniform sampler2D solid;
uniform float force;
uniform float jet;
uniform float heat;
uniform float updraft;
uniform float vorticity; // how much spin is given back
uniform float turbulence;
uniform vec4 gust_scroll;
uniform sampler2D wind;      // the user's map, with y down
uniform vec2 wind_to_signed; // a scale and an offset
uniform sampler2D motion;    // from stir_motion.frag

const float LIFT = 0.5; // the acceleration of air with a warmth of 1, at heat 1

// The Boussinesq approximation: air rises in proportion to how much warmer it is than its surroundings.
vec2 buoyancy(float warmth) {
    return vec2(0.0, LIFT * heat * warmth);
}

const float CONFINEMENT_GAIN = 7.5; // e h below, at vorticity 1
const float FLAT_CURL = 2e-3;       // a gradient of the curl that is too faint to have a direction
const vec2 CONFINEMENT_FADE = vec2(0.7, 1.4); // the speeds between which confinement fades out; in a jet it would make ribs

// Vorticity confinement gives back the spin that the grid smooths away. With w the curl and h a cell's size:
//     f = e h (N × w),  N = grad |w| / |grad |w||
// The method is from Fedkiw, Stam and Jensen, "Visual Simulation of Smoke", 2001.
vec2 vorticityConfinement(vec2 velocity) {
    vec2 to_core = vec2(
        abs(cellAt(airflow, 1, 0).w) - abs(cellAt(airflow, -1, 0).w),
        abs(cellAt(airflow, 0, 1).w) - abs(cellAt(airflow, 0, -1).w));
    to_core /= length(to_core) + FLAT_CURL;
    vec2 spin = vec2(to_core.y, -to_core.x) * cellAt(airflow, 0, 0).w;
    float slowness = 1.0 - smoothstep(CONFINEMENT_FADE.x, CONFINEMENT_FADE.y, length(velocity));
    return CONFINEMENT_GAIN * vorticity * spin * slowness;
}

const float FINE_GUSTS = 0.4;   // noise maps to a picture height
const float BROAD_GUSTS = 0.31; // noise maps to a picture height
const float COLD_GUST = 0.06;   // the acceleration of cold air, at turbulence 1
const float WARM_GUST = 0.9;    // the acceleration that a warmth of 1 adds, at turbulence 1

// Two maps of noise slide through each other, so that the pattern changes as well as moves.
vec2 gusts(float warmth, vec2 uv) {
    vec2 place = fromCentre(uv);
    vec2 fine = texture(noise, FINE_GUSTS * place + gust_scroll.xy).xy;
    vec2 broad = texture(noise, BROAD_GUSTS * place + gust_scroll.zw).xy;
    return turbulence * (COLD_GUST + WARM_GUST * warmth) * (fine + broad);
}

const float JET_GRIP = 5.0; // the share of the way to the jet's speed that the air goes in a tick, for a `given` of 1
const float MOST_JET_GRIP = 0.9;

// The upward speed that the air gains where fresh smoke is given off.
float jetPush(float rising, float given) {
    return jet > 0.0 ? max(jet - rising, 0.0) * min(JET_GRIP * given, MOST_JET_GRIP) : 0.0;
}

const float OBSTACLE_REACH = 0.018; // how far off the air feels an obstacle
const float DEFLECTION = 0.5;       // the share of its speed towards an obstacle that the air loses in a tick

// Air slides along an obstacle and stops inside it. The pressure then makes the rest go round.
vec2 deflected(vec2 velocity, vec2 uv) {
    vec2 x = inUv(vec2(OBSTACLE_REACH, 0.0));
    vec2 y = inUv(vec2(0.0, OBSTACLE_REACH));
    vec2 inwards = vec2(
        texture(solid, uv + x).a - texture(solid, uv - x).a,
        texture(solid, uv + y).a - texture(solid, uv - y).a);
    velocity -= DEFLECTION * inwards * max(dot(velocity, inwards), 0.0) / max(dot(inwards, inwards), 1.0);
    return velocity * (1.0 - texture(solid, uv).a);
}

const float MOST_RESTING_SPEED = 100.0; // a user's map of floats may hold anything

// What the air tends to.
vec2 restingWind(vec2 uv) {
    vec2 resting = vec2(0.0, updraft);
#if WIND_MAP
    vec4 mapped = texture(wind, uv);
    vec2 mapped_wind = (mapped.xy * wind_to_signed.x + wind_to_signed.y) * vec2(1.0, -1.0);
    resting = mix(resting, mapped_wind, clamp(mapped.a, 0.0, 1.0));
#endif
    return clamp(resting, -MOST_RESTING_SPEED, MOST_RESTING_SPEED);
}

const float SMALLEST_MIPMAP = 20.0;     // a level past the last, which holds the mean
const float FAINTEST_MOTION = 3e-5;     // the least variance in shade that a motion must explain
const float NOISE_MARGIN = 40.0;        // how many times the whole image's noise a motion must explain as well
const float CLEAR_MOTION = 3.0;         // a motion counts in full at this many times the least variance
const vec2 STIR_TRUST = vec2(0.7, 2.0); // the ratios of explained to unexplained variance between which a motion fades in
const float STIR_GAIN = 1.25;           // makes the air as fast as the image at the default force
const float MOST_STIR_GRIP = 0.3;       // the share of the way to the image's velocity that the air goes in a tick

// The air is dragged along by what moves in the `stir` image, if that stands well out from the image's noise.
vec2 stirred(vec2 velocity, vec2 uv) {
    vec4 seen = textureLod(motion, uv, 0.0);
    float faintest = FAINTEST_MOTION + NOISE_MARGIN * exp2(textureLod(motion, vec2(0.5), SMALLEST_MIPMAP).w);
    float grip = smoothstep(faintest, CLEAR_MOTION * faintest, seen.z)
        * smoothstep(STIR_TRUST.x, STIR_TRUST.y, seen.z / exp2(seen.w));
    return velocity + (STIR_GAIN * force * seen.xy - velocity) * grip * min(force * length(seen.xy), MOST_STIR_GRIP);
}
