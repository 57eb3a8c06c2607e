// What the wall is made of: a BAKED material, or any picture, with its brightness as height.
#include "lib/material.glsl"
#include "lib/math.glsl"

uniform vec2 copies;  // of the texture: round the tube, and in one radius along it
uniform float flown;  // copies
uniform float period; // copies along the tube after which everything repeats
uniform float twist;  // turns over ten radii
uniform float texels; // in one radius
uniform sampler2D stains; // from cells.frag, a texel to a copy
uniform sampler2D panels; // and to a panel
uniform float glow;
uniform vec3 accents[2]; // two bright colours from the palette

struct Wall {
    vec2 slope; // of the height, round the tube and along it, at the usual depth of relief
    vec3 colour;
    float roughness;
    float openness; // 0 deep in a crack, to 1
    vec3 emission;
};

float twistRate() { return twist / 10.0; } // turns a radius

// The texture's column is the angle round the tube, in turns, and its row the depth along the tube, in radii.
// The spin is in the angle already.
vec2 textureCoordinate(float angle, float z) {
    return vec2(angle - twistRate() * z, z) * copies + vec2(0.0, flown);
}

// 0 to 1, changing smoothly over about a copy of the texture, so that no two copies look quite alike.
float variation(vec2 place) {
    vec2 cell = floor(place);
    return textureLod(stains, (cell + smoothstep(0.0, 1.0, place - cell) + 0.5) / vec2(copies.x, period), 0.0).z;
}

// In a SHUFFLED material each half of a copy is a panel with matching edges. Any can stand anywhere, either
// way round. Gives the place in the maps, and -1 where it is flipped.
vec3 shuffle(vec2 place) {
#if SHUFFLED
    vec2 panel = textureLod(panels, place / vec2(copies.x, period), 0.0).xy;
    return vec3(panel.x + panel.y * place.x, place.y, panel.y);
#else
    return vec3(place, 1.0);
#endif
}

#if BAKED

// scripts/make_materials.py says what the channels hold.
uniform sampler2D heights;
uniform sampler2D normals;
uniform sampler2D streaks; // the glowing parts, drawn out along the tube
uniform float saturation; // of the palette's colours on it
uniform vec2 lamp_strengths;

const float LEAST_NORMAL_Z2 = 0.03;      // the square of a normal's z is kept above this, so a slope stays finite
const float BLACK_FLOOR = 0.002;         // added to the palette, so that black has a hue too
const vec2 PAINT_STAIN = vec2(0.7, 0.6); // the paint's brightness in the darkest stain, and how much more in the palest
const vec2 LAMP_STAIN = vec2(0.6, 0.8);  // a wall lamp's brightness in the darkest stain, and how much more in the palest
const float LAMP_THINNING = 0.12;        // how much a lamp's blurred edge is dimmed, for a unit of its brightness

float heightAt(vec2 mapped, float level) {
    return textureLod(heights, mapped, level - 1.0).r;
}

vec3 lampsOf(vec2 coverage) {
    return glow * (coverage.x * lamp_strengths.x * accents[0] + coverage.y * lamp_strengths.y * accents[1]);
}

vec3 emissionAt(vec2 place, float level) {
    return lampsOf(textureLod(material, shuffle(place).xy, level).gb);
}

// The emission over `cone` radii, and further along the tube, as a grazing reflection sees it.
vec3 reflectedAt(vec2 place, float cone) {
    return lampsOf(textureLod(streaks, shuffle(place).xy, log2(cone * texels) - 2.0).rg);
}

Wall wallAt(vec2 place, float level) {
    vec3 mapped = shuffle(place);
    vec4 shape = textureLod(normals, mapped.xy, level), paint = textureLod(material, mapped.xy, level);
    vec2 tilt = shape.xy * (255.0 / 127.0) - 128.0 / 127.0; // bytes, with 128 for 0
    vec2 slope = vec2(mapped.z, 1.0) * tilt * inversesqrt(max(1.0 - dot(tilt, tilt), LEAST_NORMAL_Z2));

    // The palette gives only the hue, so that a very dark or very pale one cannot spoil the lighting.
    float stain = variation(place);
    vec3 hue = paletteColour(paint.a) + BLACK_FLOOR;
    vec3 tint = mix(vec3(1.0), hue / max3(hue), use_palette ? saturation : 0.0);
    vec3 colour = tint * square(paint.r) * (PAINT_STAIN.x + PAINT_STAIN.y * stain);

    // A lamp far brighter than white would fill every pixel that it touches. This keeps its true width.
    vec2 coverage = paint.gb / (1.0 + LAMP_THINNING * glow * lamp_strengths * (1.0 - paint.gb));
    return Wall(slope, colour, shape.z, shape.w, lampsOf(coverage) * (LAMP_STAIN.x + LAMP_STAIN.y * stain));
}

#else

const float RELIEF_TEXELS = 60.0; // in one radius; finer detail would only be grit
const float OWN_LIGHT = 0.45;     // a picture shines a little, so that it can be made out between the lamps
const float GLOW_SHADE = 0.55;    // the brightness at which a picture starts to glow
const float STREAK_LENGTH = 0.65; // of a reflection along the tube, each way, in widths of its cone
const float PICTURE_ROUGHNESS = 0.38;

float heightAt(vec2 place, float level) {
    return brightness(materialAt(place, max(level, log2(texels / RELIEF_TEXELS))));
}

vec3 emissionOf(vec3 texel) {
    return materialColour(texel) * (OWN_LIGHT + glow * smoothstep(GLOW_SHADE, 1.0, brightness(texel)));
}

vec3 emissionAt(vec2 place, float level) {
    return emissionOf(materialAt(place, level));
}

vec3 reflectedAt(vec2 place, float cone) {
    vec2 along = vec2(0.0, STREAK_LENGTH * cone * copies.y);
    float level = log2(cone * texels);
    return 0.5 * (emissionAt(place - along, level) + emissionAt(place + along, level));
}

Wall wallAt(vec2 place, float level) {
    float bump_level = max(level + 0.5, log2(texels / (3.0 * RELIEF_TEXELS)));
    float reach = exp2(bump_level) / texels; // radii
    vec2 stride = reach * copies * vec2(1.0 / TAU, 1.0);
    vec3 texel = materialAt(place, level);
    // The slope comes from three taps, at the corners of a triangle 2 strides wide and 1.5 high.
    vec3 around = vec3(
        brightness(materialAt(place + vec2(stride.x, -0.5 * stride.y), bump_level)),
        brightness(materialAt(place - vec2(stride.x, 0.5 * stride.y), bump_level)),
        brightness(materialAt(place + vec2(0.0, stride.y), bump_level)));
    vec2 rise = vec2((around.x - around.y) / 2.0, (around.z - 0.5 * (around.x + around.y)) / 1.5);
    return Wall(rise * PICTURE_DEPTH / reach, materialColour(texel), PICTURE_ROUGHNESS, 1.0, emissionOf(texel));
}

#endif
