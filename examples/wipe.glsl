// A transition in the form of gl-transitions: a soft edge that crosses the picture from the left.

uniform float softness; // = 0.1

vec4 transition(vec2 uv) {
    float edge = progress * (1.0 + softness);
    return mix(getToColor(uv), getFromColor(uv), smoothstep(edge - softness, edge, uv.x));
}
