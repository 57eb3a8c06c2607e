// Smoke's stage is measured in picture heights from the bottom left, and its time in seconds.

uniform float aspect;

vec2 onStage(vec2 uv) { return uv * vec2(aspect, 1.0); }
vec2 inUv(vec2 place) { return place / vec2(aspect, 1.0); }
vec2 fromCentre(vec2 uv) { return onStage(uv - vec2(0.5, 0.0)); } // of the bottom edge
