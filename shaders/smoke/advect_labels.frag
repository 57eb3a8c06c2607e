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

const vec2 SOURCE_SCALE = vec2(0.6, 0.2);       // cloud maps across and up at a source, as shares of `grain`
const float AIR_SCALE = 0.3;                    // cloud maps to a picture height elsewhere
const float STRIPE_WAVES = 42.0;                // radians across one cloud map, of the labels' waves at a source
const float STRIPE_HEIGHT = 1.5;                // of those waves, in labels
const vec3 LABEL_PARTS = vec3(0.7, 0.35, 0.35); // how much labels vary for all slabs together, and between them
const float TRACE = 0.01;                       // of smoke; a source that gives off much less than this leaves the labels alone

void main() {
    float smoke = dot(texture(thickness, uv), vec4(0.25)), given = texture(source, uv).a;
    // At a source the labels change across the stream and hardly along it, so that sheets run lengthwise.
    bool at_source = given > 1e-3;
    vec2 place = fromCentre(uv) * (at_source ? grain * SOURCE_SCALE : vec2(AIR_SCALE));
    vec3 parts = textureLod(clouds, place + grain_scroll, 0.0).xyz;
    if (at_source) parts.x = STRIPE_HEIGHT * sin(STRIPE_WAVES * place.x + parts.x);
    vec4 fresh = ring(parts * LABEL_PARTS);
    advected = mix(advectSlabs(slabs, uv, diffusion), fresh, min(renewed + given / (smoke + given + TRACE), 1.0));
}
