#version 330 core
// The ground for a user's pass that may leave pixels undrawn.
#include "user/to_picture.glsl"

void fx_main() {}
