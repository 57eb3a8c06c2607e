// IEC 61966-2-1.

vec3 decodeSrgb(vec3 encoded) {
    vec3 curve = pow((encoded + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThan(encoded, vec3(0.04045)));
}

// For light from 0 to 1. A minimax fit within 0.1 of an 8-bit level, at a fraction of the cost of pow.
vec3 encodeSrgb(vec3 light) {
    vec3 root = sqrt(light);
    vec3 curve = 0.298072 * sqrt(root) + 0.8338 * root - 0.055336 * light - 0.076896;
    return mix(curve, 12.92 * light, lessThan(light, vec3(0.0031308)));
}
