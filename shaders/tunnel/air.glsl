// The lamps that travel down the tube, and the air that they light.
#include "lib/math.glsl"

const int LAMPS = TORCHES == 1 ? TORCHES_IN_SIGHT : LAMPS_IN_SIGHT;

uniform bool torches;
uniform vec4 lamp_row[LAMPS]; // the place and the strength of each
uniform vec3 lamp_colours[2]; // of the even ones and the odd
uniform float fog;
uniform vec3 fog_colour;
uniform vec3 end_light;
uniform float scatter; // of the lamps' light, in one radius of air
uniform float flicker; // radians; it goes round once in a few seconds

const float FOG_DENSITY_SQUARED = 0.0125; // at fog 1, which leaves 1 / e of the light after 9 radii
const float LAMP_BLUR = 0.25;             // radii: the size of a lamp's glow in the air
const float TORCH_BLUR = 0.03;            // radii: the size of a torch's glow in the air

// Squared exponential fog, as OpenGL's GL_EXP2: exp(-(density * range)²).
float transmittance(float range) {
    return exp(-FOG_DENSITY_SQUARED * square(fog) * square(range));
}

// The glow of the fog, and of the light at the end, which only the longest rays see.
vec3 haze(float range) {
    float near = max(1.0 - transmittance(range), 0.0), far = square(near * near);
    return fog_colour * near * sqrt(near) + end_light * far * near;
}

vec3 throughFog(vec3 light, float range) {
    return light * transmittance(range) + haze(range);
}

// The integral of 1 / distance² along a ray, for a light that it passes at `miss`, `along` from its start.
// The textbook form is (atan((range - along) / miss) + atan(along / miss)) / miss. The two arctangents are fused by
// atan(a) + atan(b) = atan(a + b, 1 - a b).
float inScatter(float along, float miss, float range) {
    return atan(range * miss, square(miss) + along * (along - range)) / miss;
}

// The light that the air scatters into `range` radii of a ray: from the even lamps, and from the odd.
vec2 lampGlow(vec3 origin, vec3 heading, float range) {
    vec2 sums = vec2(0.0);
    for (int i = 0; i < LAMPS; i++) {
        vec3 to_lamp = lamp_row[i].xyz - origin;
        float along = dot(to_lamp, heading);
        float miss = length(to_lamp - along * heading) + (TORCHES == 1 && torches ? TORCH_BLUR : LAMP_BLUR);
        sums[i & 1] += lamp_row[i].w * transmittance(along) * inScatter(along, miss, range);
    }
    return scatter * sums;
}
