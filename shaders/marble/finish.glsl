// Decoration: glow, polish, and a far layer. A shade is the texture's brightness, from 0 to 1.
#include "lib/material.glsl"
#include "clouds.glsl"

uniform float glow;
uniform float polish;
uniform float depth;

const float DARK_SHADE = 0.15; // the texture's darks lie below this shade
const float LIGHT_SHADE = 0.6; // the texture's lights lie above this shade
const float GLOW_SHADE = 0.45; // the texture starts to glow at this shade

// 0 in the texture's darks, and 1 in its lights.
float lightShare(float shade) {
    return smoothstep(DARK_SHADE, LIGHT_SHADE, shade);
}

float glowingShare(float shade) {
    return smoothstep(GLOW_SHADE, 1.0, shade);
}

float glowGain(float glowing) {
    return 1.0 + glow * glowing * glowing;
}

// Polish is counted in photographic stops, at polish 1.
const float DAPPLE_STOPS = 0.3;   // stops for a deviation of the swell
const float DAPPLE_CLOUDS = 0.5;  // the weight of the finer clouds beside the swell's
const float MOST_DAPPLE = 2.0;    // deviations
const float GLARE_STOPS = 0.5;    // stops in the middle of the streak of glare
const float GLARE_SLOPE = 0.6;    // the streak's slope, in uv
const float GLARE_HEIGHT = 0.25;  // the streak's height above the centre, in uv
const float GLARE_WAVER = 0.1;    // uv that a deviation of the swell moves the streak by
const float GLARE_FALLOFF = 20.0; // k in the streak's Gaussian, exp(-k x²)
const float VIGNETTE_STOPS = 1.5; // stops for the square of the distance from the centre, in uv

// Soft light and shade that follow the clouds, a slanting streak of glare, and darker corners.
float polishGain(vec2 screen, vec2 swell, vec2 clouds) {
    float off_glare = GLARE_SLOPE * screen.x - screen.y + GLARE_HEIGHT + GLARE_WAVER * swell.y;
    float dapple = DAPPLE_STOPS * clamp(swell.x - DAPPLE_CLOUDS * clouds.y, -MOST_DAPPLE, MOST_DAPPLE);
    float glare = GLARE_STOPS * exp(-GLARE_FALLOFF * off_glare * off_glare);
    float vignette = VIGNETTE_STOPS * dot(screen, screen);
    return exp2(polish * (dapple + glare - vignette));
}

const float FAR_SHRINK = 1.9;           // how many times smaller the far layer is
const vec2 FAR_SQUASH = vec2(1.0, 1.5); // the far layer is flatter too, as clouds are near the horizon
const float FAR_PUSH_REACH = 0.2;       // the share of `strength` that a deviation of the clouds pushes the far layer by
const float FAR_OFFSET = 0.31;          // textures, so that the two layers show different parts
const float FAR_OPACITY = 0.45;         // the far layer's opacity halfway up the picture, at depth 1
const float FAR_OPACITY_FALL = 0.35;    // how much that falls from the picture's bottom to its top

// A second layer shows through the darks: smaller, slower and paler, as things are that are further off.
vec3 withFarLayer(vec3 texel, float shade, vec2 screen, vec2 clouds) {
    vec2 pushed = screen * vec2(aspect, 1.0) - FAR_PUSH_REACH * strength * clouds.yx;
    vec2 far = FAR_SHRINK * pushed * FAR_SQUASH / texture_size + FAR_OFFSET;
    vec3 behind = materialAt(far, mipLevel(dFdx(far), dFdy(far)));
    float seen = depth * (FAR_OPACITY - FAR_OPACITY_FALL * screen.y) * (1.0 - lightShare(shade));
    return materialColour(mix(texel, max(texel, behind), seen));
}
