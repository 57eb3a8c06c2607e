#version 330 core
// Shows the smoke. All of this is decoration: the effect's own trick is in advect_wind.frag and advect_dye.frag.
// INK, VEILS, FIRE, EMITTER and WIND are 0 in the builds that leave those parts out.
#include "lib/math.glsl"
#include "lib/srgb.glsl"
#if EMITTER
#include "mask.glsl"
#endif
#include "shading.glsl"

uniform sampler2D halo; // the dye, blurred
uniform sampler2D firelight; // the heat, blurred
uniform sampler2D lighting;
uniform sampler2D body; // of the billows: the light on it, and how much it hides
uniform sampler2D airflow;
uniform sampler2D shear;
uniform vec2 ahead;    // since the last tick, in uv for a wind of one picture height a second
uniform float pixel;   // picture heights
uniform float veils;
uniform vec3 fresh_colour;
uniform vec3 ash;
uniform float emitter_light;
uniform float exposure;
uniform float wind_from; // uv where the wind map starts

in vec2 uv;
out vec4 light;

const float HALO_TINT = 0.1;        // the weight of the blurred dye in the colour; the slabs stray a little from the dye
const float FIRELIGHT_RISE = 0.08;  // picture heights above the flames at which they light the smoke
const float FIRELIGHT = 2.5;        // the most light that flames cast, at fire 1
const float FIRELIGHT_HALF = 0.25;  // the warmth at which flames cast half of their most
const float FIRELIGHT_GAMMA = 0.66; // makes the cast light paler than the flames' hue
const float LAMP_DIMMING = 25.0;    // how far a unit of warmth dims the lamp's light on the smoke

// The light that flames cast on the smoke above them. The lamp is dimmed there.
vec3 firelightAt(vec2 uv, vec3 hue, inout float lamp) {
    float warmth = dot(texture(firelight, uv - vec2(0.0, FIRELIGHT_RISE)), vec4(0.25));
    lamp /= 1.0 + LAMP_DIMMING * fire * warmth;
    return FIRELIGHT * fire * pow(max(hue, 1e-6), vec3(FIRELIGHT_GAMMA)) * warmth / (FIRELIGHT_HALF + warmth);
}

#if EMITTER
const vec2 FRAY_SECONDS = vec2(0.014, 0.03); // how long the slabs' shear carries the emitter's fringe, across and up
const float FRAY_BLUR = 0.002;      // picture heights
const float FRAY_SMOKING = 0.3;     // the fringe's opacity
const float FRAY_BURNING = 0.25;
const float CLEARING_BLUR = 0.04;   // picture heights round the emitter in which smoke is dimmed
const float CLEARING_DROP = 0.006;  // picture heights that the dimmed patch lies below the emitter
const float CLEARING_GAIN = 3.0;    // the dimming is full where the emitter covers 1 over this of the blur
const float CLEARED_SMOKING = 0.94; // the share of the light that the dimming takes
const float CLEARED_BURNING = 0.7;

// The emitter, with edges that the air frays.
vec4 frayedEmitterAt(vec2 uv, bool burns) {
    vec4 fringe = maskAt(uv - FRAY_SECONDS * texture(shear, uv).xy, FRAY_BLUR);
    return max(maskAt(uv, pixel), (burns ? FRAY_BURNING : FRAY_SMOKING) * fringe);
}

// What rises from the emitter is dimmed close by, so that its outline can be read. Gives the share that is left.
float clearingAt(vec2 uv, bool burns, float covered) {
    float nearness = saturate(CLEARING_GAIN * maskAt(uv + vec2(0.0, CLEARING_DROP), CLEARING_BLUR).a);
    return 1.0 - (burns ? CLEARED_BURNING : CLEARED_SMOKING) * min(emitter_light, 1.0) * nearness * (1.0 - covered);
}
#endif

const float FLAME_HIDING = 14.0;     // the optical depth of a unit of glow, for the smoke behind it
const float EMBER_GLOW = 0.24;       // the glow of a burning emitter
const float EMBER_FLICKER = 0.42;    // the share of the flames' glow that a burning emitter adds
const float EMITTER_PALENESS = 0.35; // the share of the way from the smoke's hue to white
const float EMITTER_HIDING = 0.7;    // the share of the smoke's light that the emitter hides

vec4 smokeView(vec2 uv) {
    vec2 place = uv - texture(airflow, uv).xy * ahead;
    bool burns = FIRE == 1 && fire > 0.0;
    // Flames and veils come first, while few other values are alive, so that a GPU can shade more pixels side by side.
    float glow = burns ? flameGlowAt(place) : 0.0;
    float veil_depth = VEILS == 1 ? veilDepthAt(place) : 0.0;

    vec4 dyed = texture(dye, place);
    vec4 lit = texture(lighting, uv);
    vec4 seen = vec4(0.0);
    vec4 near = dyed + HALO_TINT * texture(halo, uv);
#if EMITTER
    bool is_own = usesOwnColours();
    vec3 undyed = is_own ? meanColour() : fresh_colour;
#else
    const bool is_own = false;
    vec3 undyed = fresh_colour;
#endif
    vec3 colour = (near.rgb + 1e-4 * undyed) / (near.a + 1e-4); // veils can outlast their dye
    vec3 hue = (is_own ? colour : fresh_colour) + 1e-4;
    hue /= max3(hue);
    vec3 flames = vec3(0.0);
    if (burns) {
        flames = firelightAt(uv, hue, lit.w);
        colour = mix(colour, ash, min(fire, 1.0)); // the colour is in the flames
    }
#if INK
    seen = inkAt(place, dyed, lit.w);
#endif
#if VEILS
    seen = mix(seen, veilsOf(veil_depth, texture(body, uv).xy, colour, lit.w, flames), veils);
#endif

    vec4 emitter = vec4(0.0);
    float clearing = 1.0;
#if EMITTER
    vec4 whole = frayedEmitterAt(uv, burns);
    emitter = whole * emitter_light;
    clearing = clearingAt(uv, burns, whole.a);
#endif
    float covered = min(emitter.a, 1.0);
    if (burns) {
        vec3 burning = is_own ? mix(hue, emitter.rgb / (max3(emitter.rgb) + 1e-4) + 1e-4, covered) : hue;
        seen *= exp(-FLAME_HIDING * glow) * (1.0 - covered);
        seen.rgb += flameColour(burning, glow * clearing + emitter.a * (EMBER_GLOW + EMBER_FLICKER * glow));
        seen.a = max(seen.a, covered);
    } else {
        // The emitter's fringe and its bloom are drawn here. face.frag covers the rest.
        vec3 shine = is_own ? emitter.rgb : emitter.a * mix(hue, vec3(1.0), EMITTER_PALENESS);
        seen = vec4(seen.rgb * clearing * (1.0 - EMITTER_HIDING * covered) + shine, mix(seen.a * clearing, 1.0, covered));
    }
    return vec4(exposure * (seen.rgb + lit.rgb * clearing), seen.a);
}

const float HALF_SHOWN_SPEED = 0.25; // picture heights a second that move a channel halfway from grey to its end

// The wind map as the article shows it: red falls in a wind to the right, and green rises in an updraft.
vec4 windView(vec2 uv) {
    vec2 velocity = texture(airflow, uv).xy * vec2(-1.0, 1.0);
    return vec4(decodeSrgb(vec3(0.5 + 0.5 * velocity / (abs(velocity) + HALF_SHOWN_SPEED), 0.0)), 1.0);
}

void main() {
#if WIND
    vec2 shift = vec2(0.5 * fract(wind_from), 0.0); // side by side, each half shows the middle of the stage
    vec4 smoke = smokeView(uv + shift);
    light = uv.x < wind_from ? smoke : windView(uv - shift);
#else
    light = smokeView(uv);
#endif
}
