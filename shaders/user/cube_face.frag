#version 330 core
// One face of a cube map, from a panorama whose width is a full turn and whose height is pole to pole.
#include "lib/math.glsl"

uniform sampler2D panorama;
uniform int face; // +x, -x, +y, -y, +z, -z

in vec2 uv;
out vec4 colour;

// The inverse of the table "Selection of cube map images" in the OpenGL specification.
vec3 direction(vec2 place) {
    float s = place.x, t = place.y;
    vec3 faces[6] = vec3[6](
        vec3(1, -t, -s), vec3(-1, -t, s), vec3(s, 1, t), vec3(s, -1, -t), vec3(s, -t, 1), vec3(-s, -t, -1));
    return normalize(faces[face]);
}

void main() {
    vec3 ray = direction(2.0 * uv - 1.0);
    float longitude = ray.xz == vec2(0.0) ? 0.0 : atan(ray.x, ray.z);
    float last_row = 0.5 - 0.5 / float(textureSize(panorama, 0).y); // so that the poles do not wrap round
    float up = clamp(2.0 * asin(ray.y) / TAU, -last_row, last_row);
    colour = textureLod(panorama, 0.5 + vec2(longitude / TAU, up), 0.0);
}
