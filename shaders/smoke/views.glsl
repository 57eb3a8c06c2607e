// The two things that smoke can show.
#include "lib/overlay.glsl"

uniform sampler2D density;
uniform sampler2D lighting;
uniform sampler2D wind;
flat in vec2 ahead;  // since the last tick, in uv for a wind of one picture height a second
flat in ivec2 to_light; // density pixels

const float RELIEF = 1.3;

// The smoke at a place, and its thickness a little nearer the light.
vec4 smokeAt(vec2 uv, out float sunward) {
    ivec2 size = textureSize(density, 0);
#ifdef ALIGNED // on a tick and at the density's own size, where no filtering is needed
    ivec2 place = ivec2(uv * vec2(size));
    sunward = texelFetch(density, clamp(place + to_light, ivec2(0), size - 1), 0).a;
    return texelFetch(density, place, 0);
#else
    uv -= texture(wind, uv).xy * ahead;
    sunward = texture(density, uv + vec2(to_light) / vec2(size)).a;
    return texture(density, uv);
#endif
}

uint smokeView(vec2 uv) {
    float sunward;
    vec4 smoke = smokeAt(uv, sunward), lit = texture(lighting, uv);

    // -1 to 1: smoke that thins towards the light faces it.
    float facing = (smoke.a - sunward) / (smoke.a + sunward + 0.2);
    float brightness = lit.w * max(1.0 + RELIEF * facing, 0.25);
    // Thin smoke is dimmed more than its share, so that wisps fade out softly on a display's curve.
    float hidden_per_thickness = (smoke.a + 0.08) / ((smoke.a + 0.25) * (smoke.a + 1.7));
    return finishOverlay(smoke.rgb * (hidden_per_thickness * brightness) + lit.rgb, smoke.a * hidden_per_thickness, 0.6);
}

// As the article shows it: red falls in a wind to the right, and green rises in an updraft.
uint windView(vec2 uv) {
    vec2 velocity = texture(wind, uv).xy * vec2(-1.0, 1.0);
    return packPixel(vec4(0.5 + 0.5 * velocity / (abs(velocity) + 0.25), 0.0, 1.0), ditherNoise());
}
