#version 330 core
// A soft line averaged over its sweep. One tick's band fades out just as the next fades in,
// so a fast curve leaves a thin even sheet, and a slow one a bright fold.

uniform float softness;

in vec3 light;
in float across;
in float half_swept;
out vec4 added;

// The share of the line's light that lies before this distance from its middle.
float lineBefore(float distance_across) {
    return smoothstep(-softness, softness, distance_across);
}

void main() {
    float reach = max(abs(half_swept), 0.02 * softness);
    added = vec4(light, dot(light, vec3(1.0 / 3.0))) * (lineBefore(across + reach) - lineBefore(across - reach)) / (2.0 * reach);
}
