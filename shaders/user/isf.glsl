// What ISF gives both stages. The host adds PASSINDEX and the inputs.

uniform vec2 RENDERSIZE;
uniform float TIME;
uniform float TIMEDELTA;
uniform vec4 DATE;
uniform int FRAMEINDEX;

#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit

#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL(image, place) fx_sample(image, vec2(place))
#define IMG_PIXEL(image, place) fx_sample(image, vec2(place) / IMG_SIZE(image))
#define IMG_THIS_NORM_PIXEL(image) fx_sample(image, isf_FragNormCoord)
#define IMG_THIS_PIXEL(image) fx_sample(image, isf_FragNormCoord)

vec4 fx_sample(sampler2D image, vec2 place) {
    return textureLod(image, place, 0.0);
}
