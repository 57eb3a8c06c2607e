#version 330 core
// An image's mean colour, and in alpha whether its smoke is to have its own colours.
#include "lib/math.glsl"

const int CELLS = 16; // each way; fine enough to find one coloured dot in a white logo

uniform sampler2D image;
uniform int own_colours; // yes at 1 and no at 0; at -1, whether it has any

out vec4 colours;

const float GREY_RATIO = 0.85;   // a cell whose weakest channel is at least this share of its strongest is grey
const float LEAST_COLOUR = 0.02; // of the image's mean brightness; with less colour in every cell, the image is grey

void main() {
    vec4 mean = textureLod(image, vec2(0.5), 20.0);
    float level = log2(max3(vec3(textureSize(image, 0), 1.0)) / float(CELLS)), colourful = 0.0;
    for (int i = 0; i < CELLS * CELLS; i++) {
        vec3 cell = textureLod(image, (vec2(i % CELLS, i / CELLS) + 0.5) / float(CELLS), level).rgb;
        colourful = max(colourful, GREY_RATIO * max3(cell) + max3(-cell));
    }
    bool is_own = own_colours < 0 ? colourful > LEAST_COLOUR * max3(mean.rgb) + 1e-5 : own_colours > 0;
    colours = vec4(mean.rgb / max(mean.a, max3(mean.rgb) + 1e-6), is_own);
}
