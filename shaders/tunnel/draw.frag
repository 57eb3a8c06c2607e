#version 330 core
// A tube of radius 1 along z. Lengths are in radii, and angles in turns.
#include "lib/finish.glsl"
#include "lib/tiling.glsl"

uniform mat3 camera; // clip space to a ray
uniform vec2 eye;    // off the axis
uniform vec2 bend;   // where the far end seems to be
uniform sampler2D material;
uniform vec2 copies; // of the texture: round the tube, and in one radius along it
uniform float flown; // copies
uniform float turned;
uniform float twist; // turns a radius
uniform float sides;
uniform float corner_reach; // how much further out a corner is than the middle of a side
uniform float fog;
uniform vec3 fog_light;
uniform vec3 end_light;
uniform float exposure;

in vec2 uv;
out uint pixel;

// atan(y, x) in turns, -1/2 to 1/2, within 2e-6: Abramowitz and Stegun, 4.4.47.
float turnOf(vec2 point) {
    vec2 size = abs(point);
    float t = (size.y - size.x) / (size.y + size.x), t2 = t * t;
    float turn = 0.125 + t * (0.1591336 + t2 * (-0.0525688 + t2 * (0.0286703 + t2 * (-0.0135493 + t2 * 0.003316))));
    turn = point.x < 0.0 ? 0.5 - turn : turn;
    return point.y < 0.0 ? -turn : turn;
}

// The angle jumps a whole turn along one line. Left in, the jump would pick the smallest mipmap there.
vec2 mended(vec2 change) {
    return vec2(change.x - round(change.x), change.y) * copies;
}

void main() {
    vec3 ray = camera * vec3(2.0 * uv - 1.0, 1.0);
    vec2 heading = ray.xy;
    heading -= bend * ray.z / (1.0 + 2.5 * length(heading - bend * ray.z));

    // |eye + reach * heading| = 1
    float a = dot(heading, heading) + 1e-9, b = dot(eye, heading);
    float reach = (sqrt(b * b + a * (1.0 - dot(eye, eye))) - b) / a;
    float angle = turnOf(eye + reach * heading) + turned;
    float off_middle = 2.0 * fract(angle * sides) - 1.0;
    reach *= 1.0 + corner_reach * (off_middle * off_middle - 0.33);

    float depth = reach * ray.z;
    vec2 wall = vec2(twist * depth - angle, depth);
    vec2 place = tiled(wall * copies + vec2(0.0, flown));
    vec3 surface = textureGrad(material, place, mended(dFdx(wall)), mended(dFdy(wall))).rgb;

    float haze = fog * reach;
    float clear = 1.0 / (1.0 + 0.045 * haze * haze);
    clear *= clear;
    float veiled = 1.0 - clear;
    float core = haze / (haze + 9.0);
    float lit = 0.35 + 0.9 * min(haze, 1.4) - 0.25 * corner_reach * sides * off_middle * off_middle * 0.5;
    vec3 light = surface * (max(lit, 0.05) * clear) + fog_light * (veiled * veiled) + end_light * (9.0 * core * core * core * core);
    pixel = finish(bleach(light * exposure), 0.5);
}
