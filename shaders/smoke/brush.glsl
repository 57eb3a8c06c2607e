const float HALF_ROOT_PI = 0.8862; // the integral of exp(-x²) from 0 to x is HALF_ROOT_PI * erf(x)

// The error function, to within 0.004. The first coefficient is its slope at 0, 2 / sqrt(pi).
float erfApprox(float x) {
    x = clamp(x, -4.0, 4.0);
    return tanh(x * (1.1284 + 0.1028 * x * x));
}

// The share of a tick, 0 to 1, for which a Gaussian brush moving along `segment` lies over `place`.
// The share is the exact integral, so strokes join with no beads however fast they are.
float brushCover(vec2 place, vec4 segment, float radius) {
    vec2 path = (segment.zw - segment.xy) / radius, offset = (place - segment.xy) / radius;
    path.x += 0.01; // a resting brush still has a direction
    float span = max(length(path), 1e-3);
    float along = dot(offset, path) / span;
    float across_squared = dot(offset, offset) - along * along;
    return exp(-across_squared) * HALF_ROOT_PI * max(erfApprox(along) - erfApprox(along - span), 0.0) / span;
}
