#version 330 core
// Lettering, placed in the picture.

uniform sampler2D lettering; // coverage, top row first
uniform vec4 box;            // in uv: its bottom left, and its size
uniform vec3 colour;

in vec2 uv;
out vec4 picture;

void main() {
    vec2 place = (uv - box.xy) / box.zw;
    float enlarged = max(1.0 / (fwidth(place.y) * float(textureSize(lettering, 0).y)), 1.0);
    float coverage = texture(lettering, vec2(place.x, 1.0 - place.y), -0.4).r;
    coverage = clamp((coverage - 0.5) * enlarged + 0.5, 0.0, 1.0); // an edge stays one pixel wide
    picture = vec4(colour, 1.0) * coverage * float(place == clamp(place, 0.0, 1.0));
}
