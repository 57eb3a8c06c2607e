#version 330 core
// Where each ray meets a tube of radius 1 along z. Lengths are in radii, and angles in turns.
#include "lib/material.glsl"
#include "lib/math.glsl"

uniform mat3 camera; // clip space to a ray
uniform vec2 eye;    // off the axis
uniform vec2 bend;   // where the far end seems to be
uniform vec2 copies; // of the texture: round the tube, and in one radius along it
uniform float flown; // copies
uniform float turned;
uniform float twist; // turns a radius
uniform float sides;
uniform float corner_reach; // how much further out a corner is than the middle of a side
uniform float fog;
uniform float glow;
uniform float exposure;
uniform vec3 fog_light;
uniform vec3 end_light;

in vec2 uv;
out vec4 light;

void main() {
    vec3 ray = camera * vec3(2.0 * uv - 1.0, 1.0);
    vec2 far_end = bend * max(ray.z, 0.0);
    vec2 heading = ray.xy - far_end / (1.0 + 2.5 * distance(ray.xy, far_end));

    // Solves |eye + reach * heading| = 1.
    float a = dot(heading, heading) + 1e-6, b = dot(eye, heading);
    float reach = (sqrt(b * b + a * (1.0 - dot(eye, eye))) - b) / a;
    vec2 hit = eye + reach * heading;
    float angle = atan(hit.y, hit.x + 1e-9) / TAU;

    float cornered = square(2.0 * fract((angle + turned) * sides) - 1.0);
    float depth = reach * ray.z * (1.0 + corner_reach * (cornered - 1.0 / 3.0));
    vec2 place = vec2(twist * depth - turned - angle, depth), across = dFdx(place), up = dFdy(place);
    across.x -= round(across.x), up.x -= round(up.x); // the angle jumps a whole turn along one line
    vec3 texel = materialAt(place * copies + vec2(0.0, flown), mipLevel(across * copies, up * copies));
    vec3 surface = materialColour(texel) * (1.0 + glow * smoothstep(0.55, 1.0, brightness(texel)));

    float haze = fog * max(depth, 0.0);
    float clear = square(1.0 / (1.0 + 0.035 * haze * haze));
    float lamp = 0.75 + 0.9 * smoothstep(0.5, 3.0, reach);
    float crease = 1.0 - 0.4 * cornered * clamp(sides * corner_reach, -1.0, 1.0);
    float far = haze / (haze + 4.0), veil = far * far * far;
    light = vec4(exposure * (surface * lamp * crease * clear + (fog_light + end_light * veil * far) * veil), 1.0);
}
