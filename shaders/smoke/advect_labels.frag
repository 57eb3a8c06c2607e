#version 330 core
// A smooth signed label that the air carries. Its whole-number contours, through depth, are the smoke's sheets.
// The contours outlast diffusion, which would round off any contour of the smoke's own thickness.
#include "slabs.glsl"
#include "stage.glsl"

uniform sampler2D slabs;
uniform sampler2D thickness;
uniform sampler2D source;
uniform sampler2D clouds;
uniform float grain; // cloud maps to a picture height
uniform vec2 grain_scroll;
uniform float diffusion;
uniform float renewed; // share, a tick

in vec2 uv;
out vec4 advected;

void main() {
    float smoke = dot(texture(thickness, uv), vec4(0.25)), given = texture(source, uv).a;
    // At a source the labels change across the stream and hardly along it, so that sheets run lengthwise.
    bool at_source = given > 1e-3;
    vec2 place = fromCentre(uv) * (at_source ? grain * vec2(0.6, 0.2) : vec2(0.3));
    vec3 parts = textureLod(clouds, place + grain_scroll, 0.0).xyz;
    if (at_source) parts.x = 1.5 * sin(42.0 * place.x + parts.x);
    vec4 fresh = ring(parts * vec3(0.7, 0.35, 0.35));
    advected = mix(advectSlabs(slabs, uv, diffusion), fresh, min(renewed + given / (smoke + given + 0.01), 1.0));
}
