#version 330 core
// The picture's middle sinks away until it lines a tube. The camera flies down that, through a ring of light
// beyond which the next picture lines it, and that flattens out. As in the article, depth is 1 / radius.
#include "transitions/stage.glsl"

in vec2 uv;
out vec4 picture;

const float FLIGHT = 3.4; // in the radii of a picture

// The wall, where it is `sunk` from flat at 0 to a tube at 1. `flown` is 0 where it lies flat.
vec4 wallAt(sampler2D lining, vec2 outward, float radius, float sunk, float flown) {
    float along = mix(radius, 1.5 - 0.5 / radius, sunk) - flown, turn = sunk * 0.1 / (radius + 0.1) + 0.22 * flown;
    // Down the tube, the picture's outer ring goes to and fro, so that it has no seam and no pole.
    float inner = 0.3 * sqrt(sunk), outer = flown < 0.0 ? 1.6 - 0.6 * sqrt(sunk) : 1.0;
    float folded = mix(inner, outer, mirrored(vec2(along - inner) / (outer - inner)).x), reach = flown < 0.0 ? folded : max(folded, along);
    outward = mat2(cos(turn), sin(turn), -sin(turn), cos(turn)) * outward;
    return pictureAt(lining, mirrored(uvOf(outward * reach * bounds.zw)), 0.8 * sunk * fwidth(along) * length(outward * bounds.zw));
}

void main() {
    measure();
    float alone = aloneness(), far = progress * mix(1.0, 0.66, alone); // alone, it ends as the ring passes
    float eased = smoothstep(0.0, 1.0, far), speed = 4.0 * far * (1.0 - far);
    vec2 place = placeOf(uv), swerve = speed * speed * turned(vec2(0.5 * far - 0.25, 0.05 * cos(4.0 * far)));
    // The tube's far end crosses the picture along the heading. A long, low logo is rounded out as it sinks.
    vec2 outward = (place - swerve / (1.0 + 8.0 * dot(place, place))) / mix(bounds.zw, vec2(1.0), speed * speed * speed);
    float radius = length(outward) + 1e-6, depth = 1.0 / radius;
    outward /= radius;

    float sinking = smoothstep(0.0, 0.45, far), rising = fall(0.55, 1.0, far), tube = min(sinking, rising);
    vec4 leaving = wallAt(startImage, outward, radius, sinking, FLIGHT * eased * sqrt(sinking));
    vec4 arriving = wallAt(endImage, outward, radius, rising, FLIGHT * (eased - 1.0) * sqrt(rising) - 1e-9);

    // The ring comes from afar, and has passed the corners before the end.
    float past = depth - 1.3 * exp(-7.5 * (far - 0.6)) + 0.1, edge = 0.7 * fwidth(depth) + 0.002;
    picture = mix(leaving, arriving, max(smoothstep(-edge, edge, past) * smoothstep(0.05, 0.2, far), smoothstep(0.8, 0.9, far)));

    // Ribs pass by, each with a lamp behind it.
    float rib = fract(0.8 * depth + 5.0 * eased), is_sharp = exp(-2.5 * fwidth(depth));
    float lamp = mix(0.8, 0.16 + 2.6 * smoothstep(0.0, 0.06, rib) * exp(-3.5 * rib), is_sharp);
    float lit = mix(1.0, lamp * exp(-0.1 * depth) * 1.5, tube);
    picture = mix(brightened(picture, lit), picture * min(0.7 * lit, 1.0), alone * tube); // a layer thins, and does not darken

    // The ring, and the light at the end, have the colour of the whole.
    vec3 hue = textureLod(endImage, vec2(0.5), 20.0).rgb + alone * textureLod(startImage, vec2(0.5), 20.0).rgb + 1e-5;
    hue /= max3(hue);
    float ring = 1.0 / (1.0 + square(past / (0.012 * depth + edge))) + 0.2 / (1.0 + square(past / (0.1 * depth)));
    float glow = tube * (ring * fall(8.0, 20.0, depth) + (1.0 - alone) * square(1.0 - exp(-0.0022 * depth * depth)));
    glow = saturate(glow) * mix(1.0, smoothstep(0.0, 0.2, textureLod(startImage, vec2(0.5), 20.0).a + picture.a), alone);
    picture = mix(picture, vec4(mix(hue, vec3(1.0), glow * glow), 1.0), glow) * (1.0 - alone * smoothstep(0.75, 1.0, progress));
}
