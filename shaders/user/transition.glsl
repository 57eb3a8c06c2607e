// What gl-transitions gives a shader. The host adds progress, ratio and the two images.

vec4 getFromColor(vec2 uv) {
    return textureLod(startImage, uv, 0.0);
}

vec4 getToColor(vec2 uv) {
    return textureLod(endImage, uv, 0.0);
}
