#version 330 core
// As paper is marbled: combs are drawn through the ink, each finer than the last. The next picture is combed
// the other way, and shows in veins that widen, so that no pixel is ever a muddle of both.
#include "transitions/stage.glsl"

in vec2 uv;
out vec4 picture;

const int COMBS = 7;

// Where the ink at a place was, before it was combed that far.
vec2 uncombed(vec2 place, float amount) {
    place /= unit;
    for (int i = 0; i < COMBS; i++) {
        float teeth = 3.4 * pow(1.42, float(i * 3 % COMBS)), angle = 0.5 + 1.95 * float(i);
        vec2 along = vec2(cos(angle), sin(angle));
        place += along * (amount * 1.05 / teeth * sin(teeth * dot(place, vec2(-along.y, along.x)) + 1.7 * float(i) + 2.0 * progress));
    }
    return place * unit;
}

vec4 inkAt(sampler2D ink, vec2 source) {
    float width = max(length(dFdx(source)), length(dFdy(source)));
    return pictureAt(ink, mirrored(uvOf(source)), 0.99 * width);
}

void main() {
    measure();
    vec2 place = placeOf(uv);
    float late = progress - 0.16 * sin(PI * progress) * softSign(turned(place).x / reach().x); // the combs move along the heading
    vec2 from = uncombed(place, 2.0 * late * late / (late + 0.15)), to = uncombed(place, -2.0 * square(1.0 - late) / (1.15 - late));

    // The grain lies in the ink, so the veins are drawn out with it. Alone, a layer has all the time to thin.
    float alone = aloneness(), across = dot(mix(from, to, 0.35 - 0.35 * alone), vec2(0.3, 1.0)) / unit;
    float grain = 0.5 + 0.22 * sin(23.0 * across) + 0.17 * sin(61.0 * across + 1.0) + 0.1 * sin(151.0 * across);
    float past = mix(1.5 * late - 0.25, 1.25 * late - 0.2, alone) - grain, edge = clamp(14.0 * fwidth(across), 1e-4, 0.2);
    float is_under_way = smoothstep(0.05, 0.25, late) * fall(0.85, 1.0, late);
    float arrived = mix(step(0.5, late), smoothstep(-edge, edge, past), saturate(3.0 * is_under_way));

    vec4 leaving = inkAt(startImage, from), arriving = inkAt(endImage, to);
    picture = mix(leaving, arriving, arrived);
    picture.rgb *= 1.0 - 0.55 * is_under_way * arrived * exp(-14.0 * abs(past)); // the new ink lies a little deeper
    float seam = is_under_way * saturate(0.012 / edge) * fall(0.0, 0.012 + edge, abs(past));
    picture = mix(picture, brightened(max(leaving, arriving), 5.0), seam);
}
