// Decoration: how ink, veils and flames look.
#include "lib/math.glsl"
#include "veils.glsl"

uniform sampler2D dye;
uniform sampler2D thickness;
uniform sampler2D labels;
uniform sampler2D flame_heat;
uniform vec2 to_light; // in uv
uniform float sheer;
uniform float fire;

const float FACING_SOFTNESS = 0.2;     // ink thinner than this hardly faces any way
const float INK_RELIEF = 1.3;          // the share of its light that ink gains by facing the lamp
const float INK_SHADOW = 0.25;         // the share of its light that ink keeps when it faces away
const float INK_HALF_HIDDEN = 1.7;     // about the thickness at which ink is half as bright as it can be
const vec2 INK_TOE = vec2(0.08, 0.25); // ink much thinner than y is dimmed to x / y of its share

// -1 to 1: smoke that thins towards the light faces it.
float facing(float here, float sunward) {
    return (here - sunward) / (here + sunward + FACING_SOFTNESS);
}

vec4 inkAt(vec2 place, vec4 smoke, float lit) {
    float brightness = lit * max(1.0 + INK_RELIEF * facing(smoke.a, texture(dye, place + to_light).a), INK_SHADOW);
    // Thin smoke is dimmed more than its share, so that wisps fade out softly on a display's curve.
    float hidden_per_thickness = (smoke.a + INK_TOE.x) / ((smoke.a + INK_TOE.y) * (smoke.a + INK_HALF_HIDDEN));
    float hidden = smoke.a * hidden_per_thickness;
    return vec4(smoke.rgb * (hidden_per_thickness * brightness), hidden * (2.0 - hidden));
}

const float SHEETS_TO_A_LABEL = 2.6;
const float VEIL_EXTINCTION = 0.36;        // optical depth for a unit of thickness
const vec2 VEIL_THINNING = vec2(0.5, 2.0); // 1 over a slab's greatest thickness: at sheer 0, and what sheer 1 adds
const vec2 SHARE_IN_SHEETS = vec2(0.6, 0.38); // at sheer 0, and what sheer 1 adds

// The veils' optical depth. Veils are kept thin and strongly lit. Opaque, they would hide their own folds.
float veilDepthAt(vec2 place) {
    vec4 slabs = texture(thickness, place);
    vec4 label = SHEETS_TO_A_LABEL * smoothSample(labels, place);
    vec4 thinned = slabs / (1.0 + (VEIL_THINNING.x + VEIL_THINNING.y * sheer) * slabs);
    return VEIL_EXTINCTION * opticalDepth(thinned, label, fwidth(label), SHARE_IN_SHEETS.x + SHARE_IN_SHEETS.y * sheer);
}

const vec2 VEIL_LIGHT = vec2(0.3, 3.0);   // the brightness of the thinnest veil, and what an opaque fold adds
const vec2 BILLOW_LIGHT = vec2(0.5, 1.8); // the brightness of a bare billow, and what an opaque fold adds
const float UNDERLIGHT = 0.1;             // flames light a billow by this over the lamp's light on it
const float UNDERLIGHT_SOFTNESS = 0.2;    // added to the lamp's light there, so that the quotient stays finite
const float SHADOW_PALENESS = 0.35;       // 1 leaves the colour in a shadow as it is, and 0 squares its hue
const float LIT_PALENESS = 0.25;          // the share of the way to white that fully lit smoke goes

// `billow` is a texel of the body. Flames light it from below, on the side that the lamp leaves dark.
vec4 veilsOf(float depth, vec2 billow, vec3 colour, float lamp, vec3 flames) {
    float hidden = 1.0 - exp(-depth); // the Beer-Lambert law
    float veil = hidden * (VEIL_LIGHT.x + VEIL_LIGHT.y * hidden);
    float folds = BILLOW_LIGHT.x + BILLOW_LIGHT.y * hidden;
    vec2 on_billow = folds * vec2(billow.x, UNDERLIGHT / (UNDERLIGHT_SOFTNESS + billow.x));
    vec2 light = mix(vec2(veil), on_billow, billow.y); // from the lamp, and from the flames

    // Light in a shadow has bounced more often, so its colour is deeper. Otherwise yellow would turn olive.
    float brightest = max3(colour) + 1e-6;
    vec3 in_shadow = colour * mix(colour / brightest, vec3(1.0), SHADOW_PALENESS);
    vec3 in_light = mix(colour, vec3(brightest), LIT_PALENESS);
    vec3 shown = mix(in_shadow, in_light, min(light.x, 1.0));
    return vec4(shown * (lamp * light.x + flames * light.y), mix(hidden, 1.0, billow.y));
}

const float TIP_GLOW = 0.6;  // the gain of a flame's coolest parts
const float HEAT_GLOW = 0.2; // gain added by each unit of heat, so that the roots are brightest
const float ROOT_GLOW = 1.9; // the greatest gain

float flameGlowAt(vec2 place) {
    vec4 hot = smoothSample(flame_heat, place);
    return fire * flameGlow(hot, fwidth(hot)) * min(TIP_GLOW + HEAT_GLOW * dot(hot, vec4(1.0)), ROOT_GLOW);
}

const float WEAKEST_STOPS = 9.0;         // a channel this far below the hue's strongest has a weakness of 1
const float FLAME_HEAT = 1.9;            // the heat for a unit of glow
const vec2 FLAME_POWER = vec2(1.4, 1.5); // a channel grows as this power of the heat: x + y weakness
const vec2 FLAME_STOPS = vec2(1.5, 4.6); // a channel starts this many stops down: x weakness + y weakness²
const float FILM_SPEED = 4.8;            // how soon a channel saturates
const float SHOULDER_GAIN = 2.6;         // extra light from a saturated flame, for a unit of glow
const float MOST_SHOULDER_GLOW = 2.0;

// As a black body does, a flame gains its weaker channels as it brightens: red goes through orange and yellow
// to white. Each channel saturates on its own, as on film. The last factor undoes the tone map's shoulder.
// The curves only imitate Planck's law.
vec3 flameColour(vec3 hue, float glow) {
    vec3 weakness = log2(clamp(hue, 1e-3, 1.0)) / -WEAKEST_STOPS;
    vec3 growth = pow(vec3(max(FLAME_HEAT * glow, 1e-6)), FLAME_POWER.x + FLAME_POWER.y * weakness);
    vec3 start = exp2(-(FLAME_STOPS.x + FLAME_STOPS.y * weakness) * weakness);
    vec3 film = 1.0 - exp(-FILM_SPEED * growth * start);
    return film * (1.0 + SHOULDER_GAIN * cube(max3(film)) * min(glow, MOST_SHOULDER_GLOW));
}
