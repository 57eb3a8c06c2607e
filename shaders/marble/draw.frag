#version 330 core
// Two scrolling cloud maps and a sine wobble say where each pixel looks in the texture.
// VEINS, RELIEF and DEPTH are 0 in the builds that leave those parts out.
#include "lib/material.glsl"
#include "clouds.glsl"
#include "finish.glsl"
#include "relief.glsl"
#include "veins.glsl"

uniform float scale;
uniform vec2 x_scroll;      // how far each cloud map has drifted, in maps
uniform vec2 y_scroll;
uniform vec2 fold_scroll;
uniform float wobble_angle; // radians
uniform float fold;
uniform float wobble;
uniform float exposure;

in vec2 uv;
out vec4 light;

const mat2 ASKEW = mat2(0.64, 0.48, -0.48, 0.64); // turns by 37 degrees, so that folds never line up with the maps
const float FOLD_REACH = 0.035;      // cloud maps that a deviation of the swell bends the others by, at fold 1
const float PUSH_REACH = 0.5;        // the share of `strength` that a deviation of the clouds pushes by
const float WOBBLE_FREQUENCY = 50.0; // radians across a cloud map
const float WOBBLE_HEIGHT = 0.6;     // in deviations of the clouds, at wobble 1

// One map pushes sideways and the other up and down. XMAP or YMAP is 1 where the user has given that map.
vec2 scrolledClouds(vec2 on_map) {
    vec2 clouds = vec2(cloudsAt(on_map + x_scroll).x, cloudsAt(on_map + y_scroll).y);
    if (XMAP == 1) clouds.x = userMapAt(xmap, to_signed.xy, on_map, x_scroll);
    if (YMAP == 1) clouds.y = -userMapAt(ymap, to_signed.zw, on_map, y_scroll);
    return clouds;
}

// THE TRICK: a pixel does not look the texture up at its own place, but a little way off. Two scrolling cloud
// maps and a sine wobble say how far. The texture itself never moves. This is now called domain warping.
vec2 warpedCoordinate(vec2 place, vec2 on_map, vec2 clouds) {
    vec2 ripple = sin(WOBBLE_FREQUENCY * on_map.yx + vec2(wobble_angle, -wobble_angle));
    vec2 push = PUSH_REACH * strength * (clouds + WOBBLE_HEIGHT * wobble * ripple);
    return (place + push) / texture_size + 0.5;
}

void main() {
    vec2 screen = uv - 0.5;
    vec2 place = screen * vec2(aspect, 1.0); // picture heights from the centre

    // A third look-up, the swell, bends the cloud maps themselves, which turns their drift into swirls.
    vec2 on_map = place / (MAP_HEIGHTS * scale);
    vec2 swell = cloudsAt(ASKEW * on_map + fold_scroll);
    on_map += FOLD_REACH * fold * swell;

    vec2 clouds = scrolledClouds(on_map);
    vec2 on_texture = warpedCoordinate(place, on_map, clouds);
    float level = mipLevel(dFdx(on_texture), dFdy(on_texture));
    vec3 texel = materialAt(on_texture, level);
    vec3 colour = materialColour(texel);

    // The rest is decoration.
    float shade = brightness(texel);
    float glowing = glowingShare(shade);
    if (DEPTH == 1 && depth > 0.0) colour = withFarLayer(texel, shade, screen, clouds);
    if (RELIEF == 1 && relief != 0.0) colour *= reliefShading(on_texture, level, shade, glowing);
    colour *= glowGain(glowing);
    colour *= polishGain(screen, swell, clouds);
    if (VEINS == 1 && veins > 0.0) colour = withVeins(colour, place, on_texture, level, swell);
    light = vec4(colour * exposure, 1.0);
}
