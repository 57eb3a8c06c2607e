#version 330 core
// One plane of a video frame, from the output's encoded colours. A chroma sample lies on the left pixel of
// its pair, and between its two rows, which is where H.264 and its kin expect it.

uniform sampler2D source;
uniform vec4 weights; // of red, green, blue and alpha, giving levels
uniform float offset; // levels
uniform float top_of_storage;

out float level;

vec4 column(int x, int y) {
    vec4 top = texelFetch(source, ivec2(max(x, 0), y), 0);
    return SUBSAMPLE_Y == 1 ? top : 0.5 * (top + texelFetch(source, ivec2(max(x, 0), y + 1), 0));
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy) * ivec2(SUBSAMPLE_X, SUBSAMPLE_Y);
    vec4 colour = column(at.x, at.y);
    if (SUBSAMPLE_X == 2) colour = 0.5 * colour + 0.25 * (column(at.x - 1, at.y) + column(at.x + 1, at.y));
    level = floor(dot(colour, weights) + offset + 0.5) / top_of_storage;
}
