// Flash's filters. Their truncation is all that fades the smoke and the trails.
// Buffers hold whole numbers in floats; what was added past 255 is clamped when it is read.

vec3 storedBytes(sampler2D image, ivec2 place) {
    return min(texelFetch(image, place, 0).rgb, 255.0);
}

// The 3×3 box, with edge pixels repeated. 7281 is 1/9 in 16-bit fixed point, rounded down.
ivec3 flashBlur(sampler2D image, ivec2 place) {
    ivec2 before = max(place - 1, 0);
    ivec2 after = min(place + 1, textureSize(image, 0) - 1);
    ivec3 rows = ivec3(before.y, place.y, after.y);
    vec3 sum = vec3(0.0);
    for (int row = 0; row < 3; row++) {
        sum += storedBytes(image, ivec2(before.x, rows[row]));
        sum += storedBytes(image, ivec2(place.x, rows[row]));
        sum += storedBytes(image, ivec2(after.x, rows[row]));
    }
    return (ivec3(sum) * 7281) >> 16;
}
