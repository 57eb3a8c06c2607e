// Makes a function of a mainImage that is a macro, as it is in the shortest shaders.

#define FX_NO_CALL // keeps the name from its bracket, so that it is not expanded
void mainImage FX_NO_CALL (out vec4 fx_out, vec2 fx_pixel) {
    mainImage(fx_out, fx_pixel);
}
