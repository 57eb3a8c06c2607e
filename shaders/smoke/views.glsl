// The two things that smoke can show.
#include "lib/overlay.glsl"

uniform sampler2D density;
uniform sampler2D lighting;
uniform sampler2D wind;
flat in vec2 to_light; // one picture height, in uv
flat in float shadow;
flat in float exposure;

const float RELIEF_REACH = 0.004; // picture heights

uint smokeView(vec2 uv) {
    vec4 lit = texture(lighting, uv);
    vec2 source = uv - lit.xy;
    vec4 smoke = texture(density, source);
    float sunward = texture(density, source + RELIEF_REACH * to_light).a;

    // -1 to 1: smoke that thins towards the light faces it.
    float facing = (smoke.a - sunward) / (smoke.a + sunward + 0.08);
    float brightness = 0.12 + 1.35 * lit.z * max(1.0 + 1.5 * min(shadow, 1.5) * facing, 0.15) + lit.w;
    float hidden_per_thickness = 1.0 / (smoke.a + 0.9);
    return finishOverlay(smoke.rgb * (hidden_per_thickness * brightness * exposure), smoke.a * hidden_per_thickness, 0.5);
}

// As the article shows it: red falls in a wind to the right, and green rises in an updraft.
uint windView(vec2 uv) {
    vec2 velocity = texture(wind, uv).xy * vec2(-1.0, 1.0);
    return packPixel(vec4(0.5 + 0.5 * velocity / (abs(velocity) + 0.25), 0.0, 1.0), ditherNoise());
}
