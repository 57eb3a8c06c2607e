#include "lib/math.glsl"

struct Surface {
    vec3 normal;
    vec3 diffuse;
    vec3 specular;   // reflectance when seen head on
    float roughness; // 0 to 1, as an artist would set it
};

vec3 fresnel(vec3 head_on, vec3 grazing, float cosine) {
    float away = 1.0 - saturate(cosine);
    return mix(head_on, grazing, square(square(away)) * away);
}

// Lambert and GGX with Kelemen's visibility, times the cosine and PI. Both directions point away from the surface.
vec3 reflectance(Surface surface, vec3 to_eye, vec3 to_light) {
    vec3 halfway = normalize(to_eye + to_light);
    float alpha2 = square(square(surface.roughness)), cosine = max(dot(to_light, halfway), 0.1);
    float lobe = square(max(dot(surface.normal, halfway), 0.0)) * (alpha2 - 1.0) + 1.0;
    vec3 glint = fresnel(surface.specular, vec3(1.0), cosine) * (alpha2 / square(2.0 * lobe * cosine));
    return (surface.diffuse + glint) * max(dot(surface.normal, to_light), 0.0);
}
