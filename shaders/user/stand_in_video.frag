#version 330 core
// Stands in for a video or a webcam: a striped ball that bounces in front of a still.

uniform sampler2D backdrop;
uniform float seconds;

in vec2 uv;
out vec4 colour;

const float RADIUS = 0.22; // picture heights

void main() {
    vec2 size = vec2(textureSize(backdrop, 0));
    vec2 centre = vec2(0.4 * sin(0.9 * seconds), 0.3 * abs(cos(2.1 * seconds)) - 0.2);
    vec2 place = ((uv - 0.5) * size / size.y - centre) / RADIUS;
    vec3 normal = vec3(place, sqrt(max(1.0 - dot(place, place), 0.0)));

    float stripe = smoothstep(-0.1, 0.1, sin(5.0 * atan(normal.x, normal.z + 1e-6) + 4.0 * seconds));
    vec3 paint = mix(vec3(0.85, 0.15, 0.1), vec3(1.0, 0.9, 0.8), stripe);
    vec3 ball = paint * (0.35 + 0.65 * max(dot(normal, vec3(0.36, 0.48, 0.8)), 0.0));
    float coverage = clamp((1.0 - length(place)) * RADIUS * size.y + 0.5, 0.0, 1.0);
    colour = vec4(mix(texture(backdrop, uv).rgb, ball, coverage), 1.0);
}
