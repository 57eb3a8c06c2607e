// A cell of the wind grid. Past the edge, the edge repeats.
vec4 cellAt(sampler2D grid, int right, int up) {
    return texelFetch(grid, clamp(ivec2(gl_FragCoord.xy) + ivec2(right, up), ivec2(0), textureSize(grid, 0) - 1), 0);
}
