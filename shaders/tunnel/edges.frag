#version 330 core
// How much each pixel needs more rays, 0 to 1, from how rough the first rays' picture is round it.

uniform sampler2D first_rays;
uniform sampler2D prepass;

in vec2 uv;

const vec3 SHADE_WEIGHTS = vec3(0.35, 0.4, 0.25); // more even than luminance, so that a blue or a red edge counts too
const float FAR_SCALE = 11000.0;                  // the prepass's z times the picture's rows, at which a pixel's need is doubled
const float MOST_FAR_GAIN = 6.0;                  // the limit of that gain

float shadeAt(int right, int up) {
    vec2 place = (gl_FragCoord.xy + vec2(right, up)) / vec2(textureSize(first_rays, 0));
    return sqrt(dot(textureLod(first_rays, place, 0.0).rgb, SHADE_WEIGHTS));
}

// GPUs shade two by two, so all four pixels may as well have the same rays.
float meanOfQuad(float value) {
    vec2 towards_middle = 1.0 - 2.0 * fract(0.5 * gl_FragCoord.xy);
    value += dFdx(value) * towards_middle.x;
    return value + dFdy(value) * towards_middle.y;
}

void main() {
    // Second differences: an even slope needs no more rays, however steep it is.
    float twice = 2.0 * shadeAt(0, 0);
    vec2 bends = vec2(shadeAt(-1, 0) + shadeAt(1, 0), shadeAt(0, -1) + shadeAt(0, 1)) - twice;

    // A large picture shows lines far down the tube, faint with fog and finer than a pixel. They cost few rays.
    float farness = textureLod(prepass, uv, 0.0).z * float(textureSize(first_rays, 0).y) / FAR_SCALE;
    gl_FragDepth = sqrt(max(meanOfQuad(dot(bends, bends)), 0.0)) * min(1.0 + farness * farness, MOST_FAR_GAIN);
}
