#version 330 core
// The top of every user's shader.

// Where the driver has them: the looser conversions that Apple's compiler allows, and WebGL 2's packing.
#ifdef GL_ARB_gpu_shader5
#extension GL_ARB_gpu_shader5 : enable
#endif
#ifdef GL_ARB_shading_language_420pack
#extension GL_ARB_shading_language_420pack : enable
#endif
#ifdef GL_ARB_shading_language_packing
#extension GL_ARB_shading_language_packing : enable
#else
#include "user/packing.glsl"
#endif

// Macros, so that they are still constant expressions.
#define fx_even_pow(x, n) pow(abs(x), n)
#define fx_odd_pow(x, n) (pow(abs(x), n) * sign(x))
// Past 10, tanh is 1 to a float's precision.
#define fx_tanh(x) tanh(clamp(x, -10.0, 10.0))
