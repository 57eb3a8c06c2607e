uniform sampler2D palette; // one row of linear colours

// `position` is 0 to 1, from the middle of the first texel to the middle of the last.
vec3 paletteColour(float position) {
    float texels = float(textureSize(palette, 0).x);
    return textureLod(palette, vec2((position * (texels - 1.0) + 0.5) / texels, 0.5), 0.0).rgb;
}
