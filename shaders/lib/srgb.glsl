// IEC 61966-2-1. A "root" is the square root of light: close to sRGB, and far cheaper to get to and from.

vec3 decodeSrgb(vec3 encoded) {
    vec3 curve = pow((encoded + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThan(encoded, vec3(0.04045)));
}

// For roots from 0 to 1. A minimax fit within 0.2 of an 8-bit level; the result stays below 1.
vec3 srgbOfRoot(vec3 root) {
    vec3 light = root * root;
    vec3 curve = (1.447954 * root - 0.03701) + light * ((0.84301 * root - 0.945035) - 0.309667 * light);
    return mix(curve, 12.92 * light, lessThan(root, vec3(0.05595)));
}
