#version 330 core
// One ray. The ray meets the wall at some depth and angle, which index the texture. Then the wall is lit.
// This pass runs once for every pixel, and again for each further ray of the pixels that edges.frag picks out.
#include "lib/tonemap.glsl"
#include "trace.glsl"
#include "lighting.glsl"

uniform float exposure;

in vec2 uv;
in vec3 direction;
out vec4 light; // at full quality a pixel's rays are added up, so this is a `summand` (lib/tonemap.glsl)

const float SHARPER_PAINT = 0.3; // mipmap levels by which the wall's colours are sharper than its heights

// THE TRICK: the angle round the tube is the texture's column, and the depth along the tube is its row.
// Adding to the depth flies forwards, and adding to the angle spins; `textureCoordinate` (wall.glsl) has the sum.
// In a straight round tube, a pixel at p from the picture's centre has angle = atan(p.y, p.x) and
// depth = 1 / length(p). This tube bends and has corners and relief, so `trace` finds the two along a ray.
vec3 wallSeen(Ray ray, Hit hit) {
    float angle = hit.polar.angle; // turns
    float z = hit.point.z;         // the depth, in radii
    vec2 place = textureCoordinate(angle, z);
    Wall wall = wallAt(place, levelAt(ray, hit.range) - SHARPER_PAINT);
    return shadeWall(ray, hit, wall, place);
}

const float VIGNETTE = 0.9;     // the share of light lost, for the square of the distance from the centre in uv
const float TOE_DEPTH = 0.018;  // the most light that the film's toe takes away
const float TOE_WIDTH = 0.022;  // the light at which it takes half of that
const float MOST_LIGHT = 40.0;  // so that one glint cannot flood the bloom
const float BROKEN_LIGHT = 1e6; // a ray that is not below this has met NaN or infinity

// A flat wall, at relief 0, is shown with neither the vignette nor the toe.
float vignette() {
    return 1.0 - VIGNETTE * saturate(relief) * dot(uv - 0.5, uv - 0.5);
}

// Film darkens the shadows, in the toe of its curve.
vec3 withFilmToe(vec3 seen) {
    return seen - seen * (TOE_DEPTH * saturate(relief)) / (seen + TOE_WIDTH);
}

// The order keeps few values alive at once, so that a GPU can shade twice as many pixels side by side.
void main() {
    Ray ray = pastWater(cameraRay(direction));
    Hit hit = trace(ray, uv);
    vec4 air = airOn(ray, hit.range, hit.glow) * (exposure * vignette());
    vec3 seen = withFilmToe(max(air.rgb + air.a * wallSeen(ray, hit), 0.0));

    seen = seen.r + seen.g + seen.b < BROKEN_LIGHT ? min(seen, MOST_LIGHT) : vec3(0.0);
    light = REFINED == 1 ? summand(seen, KNEE) : vec4(seen, 1.0);
}
