#include "lib/palette.glsl"

uniform sampler2D scent;
uniform float exposure;

// The colour of the mould at a place. The thicker the scent, the further along the palette it is.
vec3 colourAt(vec2 place) {
    float amount = texture(scent, place).r;
    return exposure * paletteColour(amount / (amount + 3.5));
}
