// Decoration: metal inlaid along two shades of the texture. A shade is the texture's brightness, from 0 to 1.
#include "lib/math.glsl"
#include "clouds.glsl"
#include "relief.glsl"

uniform float veins;
uniform vec3 vein_colour;
uniform float sweep; // radians: where the studio's lights have got to

const float ROOM_LIGHT = 0.1;          // from all round
const float BAND_LIGHT = 0.55;         // from broad bands across the room
const vec2 BAND_FREQUENCY = vec2(4.0, 5.0); // radians for a unit of heading
const vec2 BOX_AXIS = vec2(0.85, 0.5); // the two soft boxes are strips that lie across this heading
const float BOX_SWING = 0.45;          // how far the boxes sweep each way, in units of heading
const float BOX_GAP = 0.7;             // from the key light to the fill light
const float KEY_LIGHT = 2.6;
const float KEY_FALLOFF = 26.0;        // k in the key light's Gaussian, exp(-k x²)
const float FILL_LIGHT = 1.2;
const float FILL_FALLOFF = 40.0;       // k in the fill light's Gaussian

// An environment map: what polished metal reflects in a direction. Two soft boxes sweep to and fro in a dim room.
float studio(vec2 heading) {
    float across = dot(heading, BOX_AXIS) - BOX_SWING * sin(sweep);
    float bands = cube(0.5 + 0.5 * sin(BAND_FREQUENCY.y * heading.y - BAND_FREQUENCY.x * heading.x));
    float key = exp(-KEY_FALLOFF * square(across));
    float fill = exp(-FILL_FALLOFF * square(across + BOX_GAP));
    return ROOM_LIGHT + BAND_LIGHT * bands + KEY_LIGHT * key + FILL_LIGHT * fill;
}

const float WIDE_VEIN_SHADE = 0.6;
const float WIDE_VEIN_REACH = 0.05;  // shades each way, at veins 1
const float THIN_VEIN_SHADE = 0.3;
const float THIN_VEIN_REACH = 0.018; // shades each way, at veins 1
const float SHADE_BETWEEN_VEINS = 0.45;
const float VEIN_WANDER = 0.02;      // shades that a deviation of the swell moves a vein by
const float VEIN_SMOOTHING = 0.0016; // texture widths over which the shade is averaged
const float EDGE_PIXELS = 0.7;       // of antialiasing, each way
const float BEVEL_SHARE = 0.6;       // of a vein's half width that is rounded
const float BEVEL_TILT = 0.5;        // how far the bevel turns the reflection, in units of heading
const float HAMMER_TILT = 0.07;      // how far a deviation of the hammer marks turns the reflection
const float SWELL_TILT = 0.1;        // how far a deviation of the swell turns the reflection
const float VIEW_TILT = 0.6;         // how far the reflection turns over a picture height
const float HAMMER_FREQUENCY = 9.0;  // cloud maps across the texture
const float METAL_PALENESS = 0.6;    // 1 shows vein_colour as it is, and 0 squares it
const float GROOVE_WIDTH = 0.015;    // shades of stone that darken beside a vein
const float GROOVE_DARKNESS = 0.6;

// Metal fills the texture along two of its shades, and is rounded where it meets the stone.
vec3 withVeins(vec3 stone, vec2 place, vec2 on_texture, float level, vec2 swell) {
    vec3 slope_and_shade = slopeAt(on_texture, level, VEIN_SMOOTHING);
    vec2 slope = slope_and_shade.xy;
    float shade = slope_and_shade.z - VEIN_WANDER * swell.x;

    bool is_wide = shade > SHADE_BETWEEN_VEINS;
    float off_middle = shade - (is_wide ? WIDE_VEIN_SHADE : THIN_VEIN_SHADE);
    float half_width = (is_wide ? WIDE_VEIN_REACH : THIN_VEIN_REACH) * veins;
    float inside = half_width - abs(off_middle);

    float bevel = 1.0 - smoothstep(0.0, BEVEL_SHARE * half_width, inside);
    vec2 bevel_tilt = BEVEL_TILT * bevel * sign(off_middle) * slope / (length(slope) + 1.0);
    vec2 tilt = bevel_tilt + HAMMER_TILT * cloudsAt(HAMMER_FREQUENCY * on_texture) + SWELL_TILT * swell;
    vec3 metal = vein_colour * mix(vein_colour, vec3(1.0), METAL_PALENESS) * studio(VIEW_TILT * place + tilt);

    // A vein that is thinner than a pixel fades out, or it would sparkle.
    float edge = EDGE_PIXELS * fwidth(shade) + 1e-4;
    float coverage = saturate(0.5 + 0.5 * inside / edge) * saturate(half_width / edge);
    stone *= 1.0 - GROOVE_DARKNESS * smoothstep(-GROOVE_WIDTH, 0.0, inside);
    return mix(stone, metal, coverage);
}
