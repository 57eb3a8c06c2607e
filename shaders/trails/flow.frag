#version 330 core
// Moves the canvas by whole pixels, blurs it along one axis and fades it.

uniform sampler2D canvas;
uniform vec2 shift;  // pixels
uniform vec2 spread; // pixels
uniform float kept;

out vec4 flowed;

const float FLOOR = 2e-6; // light taken off as well, so that old sheets reach zero

void main() {
    vec2 size = vec2(textureSize(canvas, 0));
    vec2 source = gl_FragCoord.xy - shift;
    vec3 sum = texture(canvas, (source - spread) / size).rgb + texture(canvas, (source + spread) / size).rgb;
    vec2 inside = min(source, size - source);
    flowed = vec4(max(sum * (min(inside.x, inside.y) > 0.0 ? 0.5 * kept : 0.0) - FLOOR, 0.0), 0.0);
}
