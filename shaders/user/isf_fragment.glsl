#include "user/isf.glsl"

in vec2 isf_FragNormCoord;
