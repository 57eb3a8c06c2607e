// Finishing for effects that lie over a background or, when TRANSPARENT is defined, over nothing.
#include "lib/finish.glsl"
#include "lib/transparency.glsl"

flat in vec3 background;

// `light` is what the effect gives off, and `coverage` how much of the background it hides.
uint finishOverlay(vec3 light, float coverage, float knee) {
#ifdef TRANSPARENT
    return packPixel(liftOffBlack(display(bleach(light), knee), coverage), ditherNoise());
#else
    return finish(bleach(light) + background * (1.0 - coverage), knee);
#endif
}
