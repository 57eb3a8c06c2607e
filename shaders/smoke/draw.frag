#version 330 core
#include "lib/srgb.glsl"

uniform sampler2D density;
uniform sampler2D lighting;
uniform sampler2D wind;
uniform vec2 ahead;    // since the last tick, in uv for a wind of one picture height a second
uniform vec2 to_light; // in uv
uniform float wind_from; // uv where the wind map starts
uniform float shift;     // of each half, when both are shown

in vec2 uv;
out vec4 light;

const float RELIEF = 1.3;

vec4 smokeView(vec2 uv) {
    vec2 carried = uv - texture(wind, uv).xy * ahead;
    vec4 smoke = texture(density, carried), lit = texture(lighting, uv);
    float sunward = texture(density, carried + to_light).a;

    // -1 to 1: smoke that thins towards the light faces it.
    float facing = (smoke.a - sunward) / (smoke.a + sunward + 0.2);
    float brightness = lit.w * max(1.0 + RELIEF * facing, 0.25);
    // Thin smoke is dimmed more than its share, so that wisps fade out softly on a display's curve.
    float hidden_per_thickness = (smoke.a + 0.08) / ((smoke.a + 0.25) * (smoke.a + 1.7));
    float hidden = smoke.a * hidden_per_thickness;
    return vec4(smoke.rgb * (hidden_per_thickness * brightness) + lit.rgb, hidden * (2.0 - hidden));
}

// As the article shows it: red falls in a wind to the right, and green rises in an updraft.
vec4 windView(vec2 uv) {
    vec2 velocity = texture(wind, uv).xy * vec2(-1.0, 1.0);
    return vec4(decodeSrgb(vec3(0.5 + 0.5 * velocity / (abs(velocity) + 0.25), 0.0)), 1.0);
}

void main() {
    light = uv.x < wind_from ? smokeView(uv + vec2(shift, 0.0)) : windView(uv - vec2(shift, 0.0));
}
