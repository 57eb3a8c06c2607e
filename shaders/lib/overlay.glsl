// Finishing for effects that lie over a background or, when TRANSPARENT is defined, over nothing.
#include "lib/finish.glsl"
#include "lib/transparency.glsl"

flat in vec3 background; // a root; it is not tone-mapped, so it comes out as the very colour asked for

// `light` is what the effect gives off, and `coverage` how much of the background it hides.
uint finishOverlay(vec3 light, float coverage, float knee) {
    vec3 root = toneMap(sqrt(bleach(light)), knee);
#ifdef TRANSPARENT
    return packPixel(liftOffBlack(srgbOfRoot(root), coverage), ditherNoise());
#else
    return finishRoot(root + (1.0 - root) * background * (1.0 - coverage));
#endif
}
