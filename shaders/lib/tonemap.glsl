#include "lib/math.glsl"

// Light up to `knee` is left as it is. Above it the brightest channel rolls off towards 1 and takes the others
// with it, which keeps the hue; what is far too bright then fades to white, as a lamp does in a photograph.
// The curve is that of Khronos's PBR Neutral.
vec3 tonemap(vec3 light, float knee) {
    float peak = max3(light), room = 1.0 - knee;
    if (peak <= knee) return light;
    float shown = 1.0 - room * room / (peak - knee + room);
    float excess = peak - shown;
    float whiteness = 1.0 - 1.0 / (1.0 + excess * (0.15 + 0.06 * excess));
    return mix(light * (shown / peak), vec3(shown), whiteness);
}
