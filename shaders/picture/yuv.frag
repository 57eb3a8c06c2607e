#version 330 core
// All the planes of a video frame, in BT.709's limited range, from one reading of its sRGB colours.
// A fragment is a block of ROWS rows, as wide as the samples of so many BITS that fit in a word: four, or two.
// A chroma sample lies on the left pixel of its pair, and between its two rows, where H.264 and its kin expect it.

uniform sampler2D source; // unfiltered
uniform vec2 stride;      // in uv, to the next pixel on the right and below

layout(location = 0) out uint fields[FIELDS]; // Y for each row, then the chroma, then any alpha for each row

const float TOP = float((1 << BITS) - 1), UNIT = float(1 << (BITS - 8)); // levels to one of 8 bits
const vec4 LUMA = vec4(0.2126, 0.7152, 0.0722, 0.0);
const vec4 TO_Y = 219.0 * UNIT * LUMA;
const vec4 TO_CB = 112.0 * UNIT * (vec4(0.0, 0.0, 1.0, 0.0) - LUMA) / (1.0 - LUMA.b);
const vec4 TO_CR = 112.0 * UNIT * (vec4(1.0, 0.0, 0.0, 0.0) - LUMA) / (1.0 - LUMA.r);
const vec4 TO_ALPHA = vec4(0.0, 0.0, 0.0, TOP);

vec4 pixel(int x, int y) {
    vec2 first = fract((floor(gl_FragCoord.xy) * vec2(BITS == 8 ? 4 : 2, ROWS) + 0.5) * stride);
    return texture(source, first + vec2(x, y) * stride);
}

// The first sample is the lowest. P010 keeps its ten bits at the top of sixteen.
uint word(vec4 levels) {
    uvec4 whole = uvec4(levels + 0.5);
    if (BITS == 8) return whole.x | whole.y << 8 | whole.z << 16 | whole.w << 24;
    return (whole.x | whole.y << 16) << (SEMI_PLANAR == 1 ? 16 - BITS : 0);
}

void main() {
    uint words[FIELDS];
    mat4 mean = mat4(0.0); // of the rows: a pixel to a column
    vec4 left = vec4(0.0); // and the same for the pixel before the block
    for (int y = 0; y < ROWS; y++) {
        mat4 row = mat4(pixel(0, y), pixel(1, y), pixel(2, y), pixel(3, y));
        words[y] = word(TO_Y * row + 16.0 * UNIT);
        if (ALPHA == 1) words[FIELDS - ROWS + y] = word(TO_ALPHA * row);
        mean += row / float(ROWS);
        left += pixel(-1, y) / float(ROWS);
    }
#if HALF_WIDTH_CHROMA
    const uint USED = 0xFFFFu;
    mean[0] = 0.5 * mean[0] + 0.25 * (left + mean[1]);
    mean[1] = 0.5 * mean[2] + 0.25 * (mean[1] + mean[3]);
#else
    const uint USED = 0xFFFFFFFFu;
#endif
    vec4 cb = TO_CB * mean + 128.0 * UNIT, cr = TO_CR * mean + 128.0 * UNIT;
#if SEMI_PLANAR
    words[ROWS] = word(vec4(cb.x, cr.x, cb.y, cr.y));
#else
    words[ROWS] = word(cb) & USED;
    words[ROWS + 1] = word(cr) & USED;
#endif
    fields = words;
}
