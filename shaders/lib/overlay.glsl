// Finishing for effects that lie over a background, or over nothing.
#include "lib/finish.glsl"
#include "lib/transparency.glsl"

uniform vec3 background;

// `light` is what the effect gives off, and `coverage` how much of the background it hides.
uint finishOverlay(vec3 light, float coverage, float knee) {
    vec3 behind = transparent ? vec3(0.0) : background;
    vec3 shown = encodeSrgb(min(toneMap(bleach(light), knee) + behind * (1.0 - coverage), 1.0));
    return packPixel(liftOffBlack(shown, coverage), ditherNoise());
}
