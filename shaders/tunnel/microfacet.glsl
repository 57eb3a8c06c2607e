// The Cook-Torrance microfacet model of lib/brdf.glsl, under its textbook names.
// N is the normal, V points to the eye, L to the light, and H = normalize(L + V). NoL is dot(N, L), and so on.
#include "lib/brdf.glsl"

// Schlick, "An Inexpensive BRDF Model for Physically-based Rendering", 1994:
//     F = f0 + (f90 - f0) (1 - cosine)^5
// f0 is the reflectance head on, and f90 at a grazing angle.
vec3 F_Schlick(vec3 f0, vec3 f90, float cosine) {
    return mix(f0, f90, grazingShare(cosine));
}

float F_Schlick(float f0, float f90, float cosine) {
    return mix(f0, f90, grazingShare(cosine));
}

// (1 - cosine)^5 alone.
float schlickWeight(float cosine) {
    return grazingShare(cosine);
}

// The textbook form, with a the square of the roughness:
//     f         = diffuse / PI + D_GGX * V_Kelemen * F_Schlick(specular, 1, LoH)
//     D_GGX     = a² / (PI (NoH² (a² - 1) + 1)²)
//     V_Kelemen = 1 / (4 LoH²)
// D is from Walter et al., "Microfacet Models for Refraction through Rough Surfaces", 2007, and V from Kelemen and
// Szirmay-Kalos, "A Microfacet Based Coupled Specular-Matte BRDF Model with Importance Sampling", 2001.
//
// The fused form never normalises H. With h = |L + V|², which is 4 LoH², and NoH² = (NoL + NoV)² / h:
//     PI * D_GGX * V_Kelemen = a² h / ((NoL + NoV)² (a² - 1) + h)²
//
// The result is PI * NoL * f as three weights: of the diffuse colour, of the specular colour, and of white.
// The weights of several lights can be summed before `reflectance` applies the colours.
vec3 cookTorranceWeights(Surface surface, vec3 to_light) {
    return lobesOf(surface, to_light);
}
