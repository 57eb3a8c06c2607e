// An image placed on the stage, as a premultiplied colour and a mask: its alpha if it has any, else its brightness.
#include "lib/math.glsl"
#include "lib/srgb.glsl"

uniform sampler2D image;
uniform vec4 image_box; // in uv: its bottom left, and its size
uniform bool image_glows; // light that hides nothing still counts
uniform sampler2D image_colours; // one texel, from survey.frag

bool usesOwnColours() { return texelFetch(image_colours, ivec2(0), 0).a > 0.5; }
vec3 meanColour() { return texelFetch(image_colours, ivec2(0), 0).rgb; }

const vec2 BRIGHT_RANGE = vec2(0.08, 0.8); // the sRGB levels of an opaque image that count as nothing, and as all
const float LEAST_OPAQUE = 0.998;          // the mean alpha from which an image has no transparency of its own

// `width` is that of the area to average, in uv of the stage's height.
vec4 maskAt(vec2 uv, float width) {
    vec2 place = (uv - image_box.xy) / image_box.zw;
    vec4 texel = textureLod(image, place, log2(width / image_box.w * float(textureSize(image, 0).y)));
    float bright = smoothstep(BRIGHT_RANGE.x, BRIGHT_RANGE.y, encodeSrgb(vec3(max3(texel.rgb))).r);
    bool is_opaque = textureLod(image, vec2(0.5), 20.0).a > LEAST_OPAQUE;
    float mask = is_opaque ? bright : image_glows ? max(texel.a, bright) : texel.a;
    vec2 inside = min(place, 1.0 - place) * image_box.zw / width + 0.5;
    return vec4(texel.rgb, mask) * saturate(min(inside.x, inside.y));
}
