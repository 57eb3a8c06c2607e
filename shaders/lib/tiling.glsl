uniform bool mirrored;

// Folds every other copy back on itself. Plain repeats are left to the sampler.
vec2 tiled(vec2 place) {
    return mirrored ? abs(place - 2.0 * floor(0.5 * place + 0.5)) : place;
}
