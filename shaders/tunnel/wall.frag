#version 330 core
// Where each ray meets a tube of radius 1 along z. Lengths are in radii, and angles in turns.
#include "lib/table.glsl"
#include "tunnel/split.glsl"

const float TAU = 6.2831853;

flat in mat3 camera; // clip space to a ray
flat in vec2 eye;    // off the axis
flat in vec2 bend;   // where the far end seems to be
flat in vec2 copies; // of the texture: round the tube, and in one radius along it
flat in vec2 texels;
flat in float turned;
flat in float twist; // turns a radius
flat in float sides;
flat in float corner_reach; // how much further out a corner is than the middle of a side
flat in float fog;
flat in float gain;

out vec4 wall; // texture column, depth, mipmap level, brightness

void main() {
    vec2 cell = floor(gl_FragCoord.xy);
    bool left = cell.x < split;
    cell.x -= left ? 0.0 : OVERLAP;

    vec3 ray = camera * vec3(2.0 * uvOfCell(cell) - 1.0, 1.0);
    vec2 far_end = bend * max(ray.z, 0.0);
    vec2 heading = ray.xy - far_end / (1.0 + 2.5 * distance(ray.xy, far_end));

    // Solves |eye + reach * heading| = 1.
    float a = dot(heading, heading) + 1e-6, b = dot(eye, heading);
    float reach = (sqrt(b * b + a * (1.0 - dot(eye, eye))) - b) / a;
    vec2 hit = eye + reach * heading;
    float angle = atan(hit.y, hit.x + 1e-9) / TAU;

    float off_middle = 2.0 * fract((angle + turned) * sides) - 1.0;
    float cornered = off_middle * off_middle;
    float depth = reach * ray.z * (1.0 + corner_reach * (cornered - 1.0 / 3.0));
    float column = (twist * depth - turned - (left ? fract(angle) : angle)) * copies.x;

    float haze = fog * max(depth, 0.0);
    float clear = 1.0 / (1.0 + 0.035 * haze * haze);
    float lamp = 0.75 + 0.9 * smoothstep(0.5, 3.0, reach);
    float crease = 1.0 - 0.4 * cornered * clamp(sides * corner_reach, -1.0, 1.0);
    wall = vec4(column, depth, mipLevel(vec2(column, depth * copies.y), texels), gain * lamp * crease * clear * clear);
}
