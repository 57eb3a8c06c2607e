// Decoration: bump mapping (Blinn, 1978), with the texture's brightness as height.
#include "lib/material.glsl"
#include "lib/math.glsl"
#include "finish.glsl"

uniform float relief;

const float COS_30 = 0.87;

// The gradient of the texture's brightness in xy, and that brightness in z. Both come from three taps
// at the corners of an equilateral triangle, each `reach` of the texture's width from `place`.
vec3 slopeAt(vec2 place, float level, float reach) {
    level = max(level, log2(reach * float(textureSize(material, 0).x)));
    float right = brightness(materialAt(place + reach * vec2(COS_30, -0.5), level));
    float left = brightness(materialAt(place - reach * vec2(COS_30, 0.5), level));
    float top = brightness(materialAt(place + reach * vec2(0.0, 1.0), level));
    const vec2 TRIANGLE = vec2(2.0 * COS_30, 1.5); // its width and height, in reaches
    vec2 rise = vec2(right - left, top - 0.5 * (right + left)) / TRIANGLE;
    return vec3(rise / reach, dot(vec3(right, left, top), vec3(1.0 / 3.0)));
}

const float FINE_BUMPS = 0.002;            // the size of the fine bumps, in texture widths
const float BROAD_BUMPS = 0.02;            // the size of the broad bumps, in texture widths
const float FINE_RAISED = 0.08;            // the weight of the fine bumps beside the broad, in a raised texture
const float FINE_SUNKEN = 0.35;            // the weight of the fine bumps in a sunken texture
const float BUMP_HEIGHT = 0.09;            // texture widths from black to white, at relief 1
const vec3 TO_SUN = vec3(-0.5, 0.62, 0.6); // the top left
const float AMBIENT_LIGHT = 0.25;
const float SUN_LIGHT = 1.25;              // with the ambient light, this lights a flat surface by 1

// Lambert's cosine law, ambient + sun * max(N·L, 0), over fine bumps and broad ones.
float reliefLight(vec2 on_texture, float level) {
    vec2 fine = slopeAt(on_texture, level, FINE_BUMPS).xy;
    vec2 broad = slopeAt(on_texture, level, BROAD_BUMPS).xy;
    vec2 slope = (relief > 0.0 ? FINE_RAISED : FINE_SUNKEN) * fine + broad;
    vec3 normal = normalize(vec3(-BUMP_HEIGHT * relief * slope, 1.0));
    return AMBIENT_LIGHT + SUN_LIGHT * max(dot(normal, TO_SUN), 0.0);
}

const float SMALLEST_MIPMAP = 20.0;  // a level past the last, which holds the texture's mean
const float SHADOW_BRIGHTNESS = 0.6; // of the sky's colour in a raised texture's shadows

// A raised texture shades its lights, as clouds do, towards the colour of the sky. A sunken one shades its darks.
vec3 reliefShading(vec2 on_texture, float level, float shade, float glowing) {
    float lit = reliefLight(on_texture, level);
    vec3 sky = materialColour(materialAt(vec2(0.5), SMALLEST_MIPMAP));
    if (relief > 0.0) {
        vec3 shadow = SHADOW_BRIGHTNESS * sky / (max3(sky) + 1e-3);
        return mix(vec3(1.0), mix(shadow, vec3(1.0), lit), lightShare(shade));
    }
    return vec3(mix(lit * lit, 1.0, glowing));
}
