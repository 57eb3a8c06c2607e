#version 330 core
// Lays one picture on another, in linear light.
#include "lib/half.glsl"
#include "lib/math.glsl"
#include "picture/read.glsl" // its `source` is the picture below

uniform sampler2D layer;
uniform vec2 centre;   // in uv
uniform mat2 to_layer; // from there to the layer's own uv
uniform float opacity;
uniform int blend;
uniform vec4 tint;       // a colour, and how far it takes the place of the layer's own
uniform sampler2D shade; // from layer_shadow.frag
uniform float shadow;

in vec2 uv;
out vec4 picture;

void main() {
    vec2 place = to_layer * (uv - centre) + 0.5;
    vec2 pixels_in = min(place, 1.0 - place) / fwidth(place);
    vec2 inside = clamp(1.02 * pixels_in + 0.5, 0.0, 1.0); // a turned edge is smooth, and a straight one exact
    vec4 over = texture(layer, place) * (opacity * inside.x * inside.y);
    vec4 under = HDR == 1 || ENLARGE == 1 ? roundToHalf(readPicture(uv)) : texture(source, uv);
    if (tint.a > 0.0) over.rgb = mix(over.rgb, tint.rgb * max(over.a, max3(over.rgb)), tint.a);
    if (shadow > 0.0) { // linear light must be dimmed a great deal to look dark
        float kept = exp(-7.0 * shadow * opacity * texture(shade, uv).r);
        under = vec4(under.rgb * kept, 1.0 - (1.0 - under.a) * kept);
    }
    if (blend == BLEND_MULTIPLY) over.a = max(over.a, max3(over.rgb)); // light that hides nothing still tints

    picture = over + under * (1.0 - over.a);
    if (blend == BLEND_ADD) picture.rgb = over.rgb + under.rgb;
    if (blend == BLEND_SCREEN) picture.rgb = over.rgb + under.rgb - over.rgb * under.rgb;
    if (blend == BLEND_MULTIPLY) picture.rgb += over.rgb * (under.rgb - under.a);
    picture = roundToHalf(min(picture, 1.0));
}
