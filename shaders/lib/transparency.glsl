// A colour seen over black, as one with straight alpha that looks the same over black.
// Faint light becomes a bright colour with little alpha, so there is no dark fringe over white.
vec4 liftOffBlack(vec3 shown, float coverage) {
    const float HAZE = 1e-4; // makes empty pixels white, for editors that blend neighbours
    float alpha = max(max(shown.r, shown.g), max(shown.b, coverage));
    return vec4((shown + HAZE) * (1.0 / (alpha + HAZE)), alpha);
}
