// Reads what an effect drew as a finished picture: linear, premultiplied, 0 to 1.
// HDR says that it is still to be tone-mapped, and ALPHA what its alpha means (effect/frames.py).
#include "lib/srgb.glsl"
#include "lib/tonemap.glsl"
#include "picture/enlarge.glsl"
#include "picture/grade.glsl"

uniform sampler2D source;
#if BLOOM
uniform sampler2D bloom;
uniform float bloom_share;
#endif
#if OVERLAY
uniform sampler2D overlay; // the size of the picture, or one empty texel
#endif
#if GRADED
uniform sampler2D grade;
#endif
#if HDR
uniform float knee;
uniform vec3 background;
#endif

ivec2 texelAt(vec2 uv) {
    return ivec2(uv * vec2(textureSize(source, 0)));
}

vec4 readPicture(vec2 uv) {
    vec4 picture = ENLARGE == 1 ? enlarged(source, uv) : texelFetch(source, texelAt(uv), 0);
#if SUMMED
    picture = vec4(lightOfSum(picture, knee), 1.0);
#endif
    picture = finiteLight(picture);
#if BLOOM
    picture.rgb = mix(picture.rgb, texture(bloom, uv).rgb, bloom_share);
#endif
#if HDR
    picture = vec4(tonemap(picture.rgb, knee), min(picture.a, 1.0));
#endif
#if BACKGROUND
    // The background is screened in afterwards, so that it comes out as the very colour asked for. That is done
    // on square roots, which are near enough to how an editor would blend it: thin ink stays vivid on white.
    vec3 shown = sqrt(max(picture.rgb, 0.0));
    shown += (1.0 - shown) * sqrt(background * (1.0 - picture.a));
    picture.rgb = shown * shown;
#endif
#if GRADED
    picture.rgb = graded(ALPHA == ALPHA_OPAQUE ? vec4(picture.rgb, 1.0) : picture, grade);
#endif
#if OVERLAY
    vec4 over = texelFetch(overlay, ivec2(uv * vec2(textureSize(overlay, 0))), 0);
    picture = over + min(picture, 1.0) * (1.0 - over.a);
#endif
#if ALPHA == ALPHA_OPAQUE
    picture.a = 1.0;
#endif
    return min(picture, 1.0);
}

// sRGB with straight alpha, as files hold it.
vec4 unpremultiply(vec4 picture) {
#if ALPHA == ALPHA_GLOW
    // Editors blend encoded colours. To look the same there, faint light becomes a bright colour with little
    // alpha, which also leaves no dark fringe over white.
    const float HAZE = 1e-4; // makes empty pixels white, for editors that blend neighbours
    vec3 over_black = encodeSrgb(picture.rgb);
    float alpha = max(max3(over_black), 1.0 - sqrt(1.0 - picture.a));
    return vec4((over_black + HAZE) / (alpha + HAZE), alpha);
#else
    return vec4(encodeSrgb(min(picture.rgb / max(picture.a, 1e-7), 1.0)), picture.a);
#endif
}
