#version 330 core
// INK, VEILS, FIRE and EMITTER say which parts there are to draw.
#include "smoke/mask.glsl"
#include "smoke/veils.glsl"

uniform sampler2D dye;
uniform sampler2D halo; // the dye, blurred
uniform sampler2D thickness;
uniform sampler2D labels;
uniform sampler2D heat;
uniform sampler2D firelight; // the heat, blurred
uniform sampler2D lighting;
uniform sampler2D wind;
uniform vec2 ahead;    // since the last tick, in uv for a wind of one picture height a second
uniform vec2 to_light; // in uv
uniform float pixel;   // picture heights
uniform float veils;
uniform float sheer;
uniform float fire;
uniform vec3 fresh_colour;
uniform float emitter_light;
uniform float exposure;
uniform float wind_from; // uv where the wind map starts
uniform float shift;     // of each half, when both are shown

in vec2 uv;
out vec4 light;

// -1 to 1: smoke that thins towards the light faces it.
float facing(float here, float sunward) {
    return (here - sunward) / (here + sunward + 0.2);
}

vec4 inkAt(vec2 place, vec4 smoke, float lit) {
    float brightness = lit * max(1.0 + 1.3 * facing(smoke.a, texture(dye, place + to_light).a), 0.25);
    // Thin smoke is dimmed more than its share, so that wisps fade out softly on a display's curve.
    float hidden_per_thickness = (smoke.a + 0.08) / ((smoke.a + 0.25) * (smoke.a + 1.7));
    float hidden = smoke.a * hidden_per_thickness;
    return vec4(smoke.rgb * (hidden_per_thickness * brightness), hidden * (2.0 - hidden));
}

vec4 veilsAt(vec2 place, vec3 colour, vec3 lit) {
    vec4 layers = smoothSample(thickness, place), label = 1.9 * smoothSample(labels, place);
    float billow = 1.0 + 0.8 * facing(dot(layers, vec4(0.25)), dot(texture(thickness, place + 2.0 * to_light), vec4(0.25)));
    // Smoke is kept thin and strongly lit. Opaque, it would hide its own folds.
    float depth = 0.3 * opticalDepth(layers / (1.0 + (0.25 + 2.0 * sheer) * layers), label, fwidth(label), 0.7 + 0.28 * sheer);
    float hidden = 1.0 - exp(-depth);
    return vec4(mix(colour, vec3(max3(colour)), 0.3 * hidden) * lit * billow * hidden * (0.5 + 2.2 * hidden), hidden);
}

// Each channel saturates on its own, as on film, so red flames go through orange to yellow as they brighten.
vec3 flameColour(vec3 hue, float glow) {
    return (1.0 - exp(-21.0 * pow(glow + 1e-6, 1.55) * pow(hue, vec3(0.8)))) * (0.65 + 2.3 * min(glow, 1.1));
}

vec4 smokeView(vec2 uv) {
    vec2 place = uv - texture(wind, uv).xy * ahead;
    vec4 dyed = texture(dye, place), lit = texture(lighting, uv), seen = vec4(0.0);
    vec4 near = dyed + 0.1 * texture(halo, uv); // the layers stray a little from the dye
    vec3 colour = near.rgb / (near.a + 1e-6);
#if EMITTER
    bool is_own = usesOwnColours();
#else
    const bool is_own = false;
#endif
    vec3 hue = (is_own ? colour : fresh_colour) + 1e-4;
    hue /= max3(hue);
    vec3 lamp = vec3(lit.w);
#if FIRE
    lamp += fire * 45.0 * sqrt(hue) * mix(sqrt(hue), vec3(1.0), 0.4) * min(dot(texture(firelight, uv - vec2(0.0, 0.06)), vec4(0.25)), 0.15);
#endif
#if INK
    seen = inkAt(place, dyed, lit.w);
#endif
#if VEILS
    seen = mix(seen, veilsAt(place, colour, lamp), veils);
#endif

    vec4 emitter = vec4(0.0);
    float clearing = 1.0;
#if EMITTER
    // What rises from it is dimmed close by, so that its outline can be read.
    emitter = maskAt(uv, pixel) * emitter_light;
    clearing = 1.0 - 0.85 * min(emitter_light, 1.0) * saturate(2.2 * maskAt(uv, 0.03).a) * (1.0 - maskAt(uv, pixel).a);
#endif
#if FIRE
    vec4 hot = smoothSample(heat, place);
    float glow = fire * flameGlow(hot, fwidth(hot));
    vec3 burning = is_own ? mix(hue, emitter.rgb / (max3(emitter.rgb) + 1e-4) + 1e-4, min(emitter.a, 1.0)) : hue;
    seen *= exp(-14.0 * glow) * (1.0 - min(emitter.a, 1.0));
    seen.rgb += flameColour(burning, glow * clearing + emitter.a * (0.3 + 0.4 * glow));
    seen.a = max(seen.a, min(emitter.a, 1.0));
#else
    vec3 face = (is_own ? emitter.rgb : emitter.a * mix(hue, vec3(1.0), 0.35)) * (0.55 + 2.0 * seen.a);
    seen = vec4(seen.rgb * clearing * (1.0 - 0.7 * min(emitter.a, 1.0)) + face, mix(seen.a * clearing, 1.0, min(emitter.a, 1.0)));
#endif
    return vec4(exposure * (seen.rgb + lit.rgb * clearing), seen.a);
}

// As the article shows it: red falls in a wind to the right, and green rises in an updraft.
vec4 windView(vec2 uv) {
    vec2 velocity = texture(wind, uv).xy * vec2(-1.0, 1.0);
    return vec4(decodeSrgb(vec3(0.5 + 0.5 * velocity / (abs(velocity) + 0.25), 0.0)), 1.0);
}

void main() {
    vec4 smoke = smokeView(uv + vec2(shift, 0.0));
    light = uv.x < wind_from ? smoke : windView(uv - vec2(shift, 0.0));
}
