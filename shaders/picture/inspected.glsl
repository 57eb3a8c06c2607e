// Reads one texel of a map as fx.map() would give it, counting rows from the top.

#if INTEGER
uniform isampler2D source;
#else
uniform sampler2D source;
#endif
uniform bool is_top_first;
uniform bool is_weighted;
uniform mat4 weights; // from the buffer's channels to the map's

vec4 valueAt(ivec2 place) {
    int row = is_top_first ? place.y : textureSize(source, 0).y - 1 - place.y;
    vec4 stored = vec4(texelFetch(source, ivec2(place.x, row), 0));
    return is_weighted ? weights * stored : stored;
}
