// What ISF gives both stages. The host adds the uniforms, PASSINDEX and the inputs.

#define IMG_SIZE(image) vec2(textureSize(image, 0))
#define IMG_NORM_PIXEL(image, place) fx_sample(image, vec2(place), 0.0)
#define IMG_PIXEL(image, place) fx_sample(image, vec2(place) / IMG_SIZE(image), 0.0)
#define IMG_THIS_NORM_PIXEL(image) fx_sample(image, isf_FragNormCoord, 0.0)
#define IMG_THIS_PIXEL(image) fx_sample(image, isf_FragNormCoord, 0.0)

// A macro cannot be overloaded, so the host renames the calls that have a third argument.
#define fx_biased_IMG_NORM_PIXEL(image, place, bias) fx_sample(image, vec2(place), float(bias))
#define fx_biased_IMG_PIXEL(image, place, bias) fx_sample(image, vec2(place) / IMG_SIZE(image), float(bias))

// With no bias it reads the image at full size, as hosts without mipmaps do.
vec4 fx_sample(sampler2D image, vec2 place, float bias) {
    return textureLod(image, place, bias);
}
